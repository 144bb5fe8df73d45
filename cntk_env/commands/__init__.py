"""One module a command: `configure` declares its arguments, `run` imports what is slow."""
