#!/bin/sh
# changes.sh activate|deactivate
# Runs the POSIX hook for a shell that cannot source it, so that the rules exist once, and prints
# the outcome as data. Each variable takes two lines: its name, then "=VALUE", or "-" for unset.
had_compiler=${_CNTK_ENV_WAS_CC-}
if [ "$1" = activate ]; then
  _cntk_prefix=$CONDA_PREFIX
  # shellcheck source=add-paths.sh
  . "$_cntk_prefix/libexec/cntk/add-paths.sh"
else
  # shellcheck source=../deactivate.d/cntk.sh
  . "$CONDA_PREFIX/etc/conda/deactivate.d/cntk.sh"
fi

report() {
  for name; do
    eval "value=\${$name+=\$$name}"
    printf '%s\n' "$name" "${value:--}"
  done
}

for variable in LD_LIBRARY_PATH PYTHONPATH; do
  report "$variable" "_CNTK_ENV_$variable" "_CNTK_ENV_EMPTY_$variable"
done
if [ -n "$had_compiler${_CNTK_ENV_WAS_CC-}" ]; then
  for variable in CC CXX LDSHARED OMPI_CC OMPI_CXX; do
    report "$variable" "_CNTK_ENV_WAS_$variable"
  done
fi
