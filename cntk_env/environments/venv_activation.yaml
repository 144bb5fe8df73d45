# What we append to each of a virtual environment's activation scripts. It takes the folders of an
# active conda environment's CNTK off the search paths, and then starts the first-activation check.
activate: |
  _cntk_hook=${CONDA_PREFIX-}/etc/conda/deactivate.d/cntk.sh
  [ ! -f "$_cntk_hook" ] || . "$_cntk_hook"
  unset _cntk_hook
  /bin/sh "$VIRTUAL_ENV/libexec/cntk/first-check.sh" "$VIRTUAL_ENV" || :
activate.csh: |
  if ( $?CONDA_PREFIX ) then
      set _cntk_hook = "$CONDA_PREFIX/etc/conda/deactivate.d/cntk.csh"
      if ( -f "$_cntk_hook" ) source "$_cntk_hook"
      unset _cntk_hook
  endif
  /bin/sh "$VIRTUAL_ENV/libexec/cntk/first-check.sh" "$VIRTUAL_ENV" || true
activate.fish: |
  if test -f "$CONDA_PREFIX/etc/conda/deactivate.d/cntk.fish"
      source "$CONDA_PREFIX/etc/conda/deactivate.d/cntk.fish"
  end
  /bin/sh "$VIRTUAL_ENV/libexec/cntk/first-check.sh" "$VIRTUAL_ENV"; or true
activate.ps1: |
  if (Test-Path -LiteralPath "$Env:CONDA_PREFIX/etc/conda/deactivate.d/cntk.ps1") {
      & "$Env:CONDA_PREFIX/etc/conda/deactivate.d/cntk.ps1"
  }
  & /bin/sh "$Env:VIRTUAL_ENV/libexec/cntk/first-check.sh" "$Env:VIRTUAL_ENV"
