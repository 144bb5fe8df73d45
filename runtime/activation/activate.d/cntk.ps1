& "$Env:CONDA_PREFIX/libexec/cntk/apply.ps1" activate
& /bin/sh "$Env:CONDA_PREFIX/libexec/cntk/first-check.sh" $Env:CONDA_PREFIX
