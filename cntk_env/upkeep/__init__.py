"""Keeping environments and the state folder in order, after they have been made."""
