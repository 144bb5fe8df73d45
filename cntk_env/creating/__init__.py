"""Makes an environment: plain, for a project, or from a lock."""
