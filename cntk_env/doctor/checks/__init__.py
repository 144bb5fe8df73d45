"""One module a check, named after its id. Each has `check(facts) -> Finding`."""
