#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
[ "$target_platform" != win-64 ] || PYTHONPATH=shared exec "$SYS_PYTHON" "$RECIPE_DIR/build_windows.py"

notices=$PREFIX/share/licenses/cntk-mkl-dnn
install -D -m 644 -t "$notices" licence/*.dist-info/LICENSE.txt
install -D -t "$PREFIX/lib/cntk/deps" wheel/cntk/libs/{libmklml_intel.so,libiomp5.so}

# oneDNN gets a soname of its own, and CNTK's OpenMP runtime: a second one would compete with that.
# Its calls go there through a library of ours, whose header says why.
deps=$PREFIX/lib/cntk/deps
dnnl=$deps/libcntk-dnnl.so.3
"$CC" -O2 -Wall -Werror -fPIC -shared -s onednn/team.c "$deps/libiomp5.so" \
  -o "$deps/libcntk-team.so" -Wl,-soname,libcntk-team.so
install "$BUILD_PREFIX/lib/libdnnl.so.3" "$dnnl"
install -D -m 644 -t "$notices/onednn" "$BUILD_PREFIX"/share/doc/dnnl/{LICENSE,THIRD-PARTY-PROGRAMS}
"$SYS_PYTHON" "$RECIPE_DIR/lower_abi.py" "$dnnl"

echo __cxa_call_terminate _ZSt9terminatev >names.txt
unversioned=(--clear-symbol-version __cxa_call_terminate)
for name in $("$NM" -Du "$dnnl" | grep -Eo '\b(GOMP|omp)_[a-z_]+\b'); do
  unversioned+=(--clear-symbol-version "$name")
  echo "$name cntk_env_$name"
done >>names.txt
patchelf "${unversioned[@]}" --set-soname libcntk-dnnl.so.3 "$dnnl"
patchelf --rename-dynamic-symbols names.txt "$dnnl"
patchelf --replace-needed libgomp.so.1 libiomp5.so --add-needed libcntk-team.so "$dnnl"
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
patchelf --set-rpath '$ORIGIN:$ORIGIN/../..' "$dnnl" "$deps/libcntk-team.so"
