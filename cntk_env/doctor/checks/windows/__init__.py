"""The checks that work in another way on Windows."""
