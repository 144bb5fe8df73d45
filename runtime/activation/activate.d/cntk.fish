source "$CONDA_PREFIX/libexec/cntk/apply.fish" activate
/bin/sh "$CONDA_PREFIX/libexec/cntk/first-check.sh" "$CONDA_PREFIX"; or true
