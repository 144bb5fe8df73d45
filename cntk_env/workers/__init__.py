"""Programs that run in a child process: conda and conda-build exist only in the toolchain."""
