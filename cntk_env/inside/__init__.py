"""Runs inside a CNTK environment: safe for Python 2.7, and imports nothing else of cntk_env.

Activated environments have the FeedForwardNet check on PYTHONPATH as `cntk_check`.
"""
