"""Installs Microsoft's CNTK with conda, and keeps it running."""

__version__ = "0.5.0"
