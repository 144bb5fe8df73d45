#!/bin/bash
set -euo pipefail
rm -r wheel/cntk/libs # they are in libcntk and its dependencies
cp -r wheel/{cntk,cntk-*.dist-info,_cntk_py*.so} "$RECIPE_DIR"/{_cntk_site.py,cntk.pth} "$SP_DIR"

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

# pip sees the package as installed. Its list of files must name only what is there.
cd "$SP_DIR"
info=$(echo cntk-*.dist-info)
echo conda >"$info/INSTALLER"
find cntk "$info" _cntk_* cntk.pth -type f -printf '%p,,\n' | sort >"$SRC_DIR/RECORD"
mv "$SRC_DIR/RECORD" "$info/RECORD"
