"""Installs Microsoft's CNTK with conda, and keeps it running."""

from cntk_env import aliases

__version__ = "0.2.0"
aliases.install()
