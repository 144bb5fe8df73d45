#!/bin/bash
# Makes Microsoft's Linux extension, in site-packages, fit this Python and find our libraries.
set -euo pipefail
extension=$(echo "$SP_DIR"/_cntk_py*.so)
suffix=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX") or ".so")')
x86_64-conda-linux-gnu-strip --strip-debug "$extension"
if [[ $extension == *cpython-36m* && $extension != *"$suffix" ]]; then # for a later Python
  mv "$extension" "$SP_DIR/_cntk_py$suffix"
  extension=$SP_DIR/_cntk_py$suffix
  "$PYTHON" "$RECIPE_DIR/widen_types.py" "$extension"
  "$CC" -O2 -Wall -Werror -fPIC -shared -s -I "$PREFIX/include/python$PY_VER" \
    "$RECIPE_DIR/compat.c" -o "$SP_DIR/_cntk_compat.so"
  echo PyLong_AsLong cntk_env_PyLong_AsLong >names.txt
  patchelf --rename-dynamic-symbols names.txt "$extension"
  patchelf --add-needed _cntk_compat.so "$extension"
fi
# conda-forge links Python statically: loading libpython would bring in a second interpreter.
patchelf --remove-needed "$(patchelf --print-needed "$extension" | grep ^libpython)" "$extension"
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
patchelf --set-rpath '$ORIGIN:$ORIGIN/../../cntk/lib:$ORIGIN/../../cntk/deps:$ORIGIN/../..' "$extension"
