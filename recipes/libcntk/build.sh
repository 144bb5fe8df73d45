#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
[ "$target_platform" != win-64 ] || PYTHONPATH=shared exec "$SYS_PYTHON" "$RECIPE_DIR/build_windows.py"

install -D -m 644 -t "$PREFIX/share/licenses/libcntk" "$RECIPE_DIR/LICENSE.cntk"

lib=$PREFIX/lib/cntk/lib
deps=$PREFIX/lib/cntk/deps
mkdir -p "$lib" "$deps"

# Not $LDFLAGS: it would write the build's own prefix into each library.
compile() { # SONAME SOURCE
  "$CC" -O2 -Wall -Werror -fPIC -fexceptions -shared -s "$2" -o "$deps/$1" -Wl,-soname,"$1" -ldl
}

redirect() { # LIBRARY SYMBOL OURS: for that library's calls alone
  echo "$2 $3" >names.txt
  patchelf --clear-symbol-version "$2" "$1"
  patchelf --rename-dynamic-symbols names.txt "$1"
}

install -t "$lib" wheel/cntk/libs/{libCntk,Cntk}.*.so
# It needs Halide, by a path on Microsoft's build machine, and can never load.
rm "$lib"/Cntk.BinaryConvolution-*.so
"$STRIP" --strip-unneeded "$lib"/*.so

"$SYS_PYTHON" native/abi/linux/allow_dilation.py "$lib"/libCntk.Core-*.so

release=${PKG_VERSION//./}0
mkdir objects
make -C objects -j "$CPU_COUNT" -f "$SRC_DIR/native/Makefile" RELEASE="${release:0:3}" \
  ONEDNN="$BUILD_PREFIX" OPENMP="$SRC_DIR/wheel/cntk/libs/libiomp5.so"
install -t "$deps" objects/libcntk-*.so
patchelf --replace-needed libdnnl.so.3 libcntk-dnnl.so.3 "$deps/libcntk-onednn.so"
redirect "$lib"/libCntk.Core-*.so _ZNSt6thread20hardware_concurrencyEv cntk_env_threads
redirect "$lib"/libCntk.Math-*.so _Znam cntk_env_new_array

unversioned=()
for name in setlocale c32rtomb mbrtoc32 wcstombs mbstowcs strto{d,f} vs{n,w}printf __vs{n,w}printf_chk; do
  unversioned+=(--clear-symbol-version "$name")
  echo "$name cntk_env_$name"
done >names.txt
for library in "$lib"/*.so; do
  # First in the list, so that MKLML and CNTK find our functions before their own.
  patchelf --add-needed libcntk-runtime.so "${unversioned[@]}" "$library"
  patchelf --rename-dynamic-symbols names.txt "$library"
done
redirect "$lib"/libCntk.Core-*.so write cntk_env_write

# A library that CNTK opens later comes before all that it needs. So an empty one gets the image
# reader's name, and needs ours first.
reader=$(echo "$lib"/Cntk.Deserializers.Image-*.so)
mv "$reader" "$lib/libcntk-image-reader.so"
patchelf --set-soname libcntk-image-reader.so "$lib/libcntk-image-reader.so"
"$CC" -shared -s -x c /dev/null -o "$reader"
patchelf --add-needed libcntk-image-reader.so "$reader"
patchelf --add-needed libcntk-runtime.so "$reader"

# A function of ours that has a wrong name would never be called, and nobody would notice.
defined() { "$NM" -D --defined-only "$@" | awk '$2 ~ /[TW]/ { print $3 }' | sort -u; }
comm -23 <(defined "$deps"/libcntk-*.so | grep -E '^_ZNK?(4CNTK|9Microsoft)') <(defined "$lib"/*.so) >unknown.txt
if grep . unknown.txt; then
  echo "CNTK $PKG_VERSION has no such functions." >&2
  exit 1
fi
# In a virtual environment, numpy has loaded the system's libstdc++, which may be as old as GCC 5's.
if "$NM" -Du "$deps"/libcntk-*.so | grep -E 'GLIBCXX_3.4.(2[2-9]|3[0-9])|CXXABI_1.3.1[0-9]'; then
  echo "An older libstdc++ lacks these." >&2
  exit 1
fi

mkdir -p "$PREFIX/lib/pkgconfig"
sed "s/@RELEASE@/$PKG_VERSION/g" "$RECIPE_DIR/cntk.pc" >"$PREFIX/lib/pkgconfig/cntk.pc"

if [ "$device" = gpu ]; then
  compile libcntk-nvml.so "$SRC_DIR/gpu_access/nvml.c"
  compile libcntk-locks.so "$SRC_DIR/gpu_access/gpu_locks.c"
  patchelf --add-needed libcntk-locks.so "$lib"/libCntk.Core-*.so
  for name in open __xstat unlink; do
    redirect "$lib"/libCntk.Core-*.so "$name" "cntk_env_${name#__}"
  done
  if [ "$PKG_VERSION" = 2.7 ]; then # CUDA 9 launches in another way
    CC=$CXX compile libcntk-launches.so "$SRC_DIR/gpu_access/launches.cpp"
    for library in "$lib"/libCntk.{Core,Math}-*.so; do
      patchelf --add-needed libcntk-launches.so "$library"
      redirect "$library" cudaLaunchKernel cntk_env_launch
    done
    patchelf --add-needed libcudart.so.10.0 "$deps/libcntk-launches.so"
    # shellcheck disable=SC2016
    patchelf --set-rpath '$ORIGIN:$ORIGIN/../..' "$deps/libcntk-launches.so"
  fi
  patchelf --replace-needed libnvidia-ml.so.1 libcntk-nvml.so "$lib"/libCntk.{Core,Math}-*.so
  # NCCL has kept its soname, so cntk-cuda-bridge cannot take that. Under this name, it can step in.
  "$CC" -shared -s -x c /dev/null -o "$deps/libcntk-nccl.so" -Wl,-soname,libcntk-nccl.so
  patchelf --add-needed libnccl.so.2 "$deps/libcntk-nccl.so"
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN' "$deps/libcntk-nccl.so"
  patchelf --replace-needed libnccl.so.2 libcntk-nccl.so "$lib"/libCntk.{Core,Math}-*.so
fi

# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
patchelf --set-rpath '$ORIGIN:$ORIGIN/../deps:$ORIGIN/../..' "$lib"/*.so "$deps"/libcntk-{runtime,onednn}.so
