"""Proof that an environment trains."""
