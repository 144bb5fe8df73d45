#!/bin/bash
# Makes Microsoft's Linux extension, in site-packages, fit this Python and find our libraries.
set -euo pipefail
extension=$(echo "$SP_DIR"/_cntk_py*.so)
suffix=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX") or ".so")')
if [[ $extension == *cpython-36m* && $extension != *"$suffix" ]]; then # for a later Python
  mv "$extension" "$SP_DIR/_cntk_py$suffix"
  extension=$SP_DIR/_cntk_py$suffix parts=$SRC_DIR/extension
  compile=("$CC" -O2 -Wall -Werror -I "$PREFIX/include/python$PY_VER")
  numpy=$("$PYTHON" -c 'import numpy; print(numpy.get_include())')
  "${compile[@]}" -I "$numpy" -fsyntax-only "$parts/check_layout.c"
  "${compile[@]}" -fPIC -shared -s "$parts/compat.c" -o "$SP_DIR/_cntk_compat.so"
  "$PYTHON" "$parts/repair.py" "$extension"
  x86_64-conda-linux-gnu-strip --strip-debug "$extension"
  patchelf --rename-dynamic-symbols "$parts/imports.txt" "$extension"
  patchelf --add-needed _cntk_compat.so "$extension"
else
  x86_64-conda-linux-gnu-strip --strip-debug "$extension"
fi
# conda-forge links Python statically: loading libpython would bring in a second interpreter.
patchelf --remove-needed "$(patchelf --print-needed "$extension" | grep ^libpython)" "$extension"
# First in the list, so that CNTK's calls find our functions before its own.
patchelf --add-needed libcntk-runtime.so "$extension"
# By this way, `eval` lets Python's other threads run.
forward=$(x86_64-conda-linux-gnu-nm -Du "$extension" | grep -o '_ZN4CNTK8Function7ForwardE.*')
echo "$forward cntk_env_forward" >names.txt
patchelf --rename-dynamic-symbols names.txt "$extension"
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
patchelf --set-rpath '$ORIGIN:$ORIGIN/../../cntk/lib:$ORIGIN/../../cntk/deps:$ORIGIN/../..' "$extension"
