"""The state folder, its lock, and the conda and pip that work in it."""
