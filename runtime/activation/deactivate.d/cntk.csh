set _cntk_step = deactivate
source "$CONDA_PREFIX/libexec/cntk/apply.csh"
