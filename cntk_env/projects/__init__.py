"""Makes an environment from an old project's folder, or from one of its files."""
