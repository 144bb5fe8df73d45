set _cntk_step = activate
source "$CONDA_PREFIX/libexec/cntk/apply.csh"
/bin/sh "$CONDA_PREFIX/libexec/cntk/first-check.sh" "$CONDA_PREFIX" || true
