& "$Env:CONDA_PREFIX/libexec/cntk/apply.ps1" deactivate
