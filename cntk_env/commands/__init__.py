"""One module a command: `configure` declares its arguments, and `run` does its work."""
