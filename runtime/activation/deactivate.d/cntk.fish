source "$CONDA_PREFIX/libexec/cntk/apply.fish" deactivate
