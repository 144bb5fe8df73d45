"""Makes an environment from an old project's requirements.txt or environment.yml."""
