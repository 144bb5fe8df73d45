#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
notices=$PREFIX/share/licenses/cntk-mkl-dnn
install -D -m 644 -t "$notices" licence/*.dist-info/LICENSE.txt
if [ "$target_platform" = win-64 ]; then
  install -D -t "$PREFIX/Library/lib/cntk/deps" wheel/cntk/libs/{mklml,libiomp5md}.dll
  exit
fi
install -D -t "$PREFIX/lib/cntk/deps" wheel/cntk/libs/{libmklml_intel.so,libiomp5.so}

# oneDNN gets a soname of its own, and CNTK's OpenMP runtime: a second one would compete with that.
dnnl=$PREFIX/lib/cntk/deps/libcntk-dnnl.so.3
install "$BUILD_PREFIX/lib/libdnnl.so.3" "$dnnl"
install -D -m 644 -t "$notices/onednn" "$BUILD_PREFIX"/share/doc/dnnl/{LICENSE,THIRD-PARTY-PROGRAMS}
"$SYS_PYTHON" "$RECIPE_DIR/lower_abi.py" "$dnnl"
echo __cxa_call_terminate _ZSt9terminatev >names.txt
patchelf --clear-symbol-version __cxa_call_terminate "$dnnl"
patchelf --rename-dynamic-symbols names.txt "$dnnl"
patchelf --set-soname libcntk-dnnl.so.3 "$dnnl"
patchelf --replace-needed libgomp.so.1 libiomp5.so "$dnnl"
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
patchelf --set-rpath '$ORIGIN:$ORIGIN/../..' "$dnnl"
