"""Stands in for setuptools: see download_sdist.py."""
