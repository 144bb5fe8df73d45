#!/bin/bash
set -euo pipefail
deps=$PREFIX/lib/cntk/deps runtime=libcudart-nvidia.so.10.0
install -D wheel/cntk/libs/libcudart.so.10.0 "$deps/$runtime"
install -D -m 644 -t "$PREFIX/share/licenses/cntk-cuda-bridge" licence/*.dist-info/License.txt "$RECIPE_DIR/NOTICE"

# Not $LDFLAGS: it would write the build's own prefix into each library.
compile() { # FILE OPTION...
  "$CC" -O2 -Wall -Werror -Wno-deprecated-declarations -fno-strict-aliasing -fPIC -pthread -shared -s -o "$1" \
    -I"$PREFIX/include" -I"$PREFIX/targets/x86_64-linux/include" "${@:2}" -ldl \
    -Wl,-soname,"${1##*/}",-Bsymbolic-functions,-z,defs,--version-script,exports.map
}

# CNTK asks for each function with its library's soname as the version.
export_as() { # VERSION
  echo "$1 { global: cu*; __cuda*; nccl*; cntk_bridge_*; local: *; };" >exports.map
}

# conda has the current library in lib. In a virtual environment, NVIDIA's wheel has it in one of two folders.
bridge() { # FILE CURRENT_SONAME WHEEL_FOLDER SOURCE...
  # shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
  local runpath='$ORIGIN:$ORIGIN/../..' python folder
  for python in $PYTHONS; do
    for folder in "cu$PKG_VERSION" "$3"; do
      runpath+=":\$ORIGIN/../../python$python/site-packages/nvidia/$folder/lib"
    done
  done
  compile "$1" -DCURRENT_LIBRARY="\"$2\"" "cuda_bridge/bridge.c" "${@:4}" -Wl,--as-needed "$deps/$runtime"
  patchelf --set-rpath "$runpath" "$1"
}

for each in "cublas.so.10.0 cublas.so.$PKG_VERSION" "cudnn.so.7 cudnn.so.9" \
  "curand.so.10.0 curand.so.10" "cusparse.so.10.0 cusparse.so.12"; do
  read -r old current <<<"$each"
  export_as "lib$old"
  bridge "$deps/lib$old" "lib$current" "${old%%.*}" "cuda_bridge/${old%%.*}"*.c
done

# In lib, it comes before libcntk's own of that name in deps, which leads to NCCL 2.3.
mkdir -p "$PREFIX/lib/cntk/lib"
export_as ""
bridge "$PREFIX/lib/cntk/lib/libcntk-nccl.so" libnccl.so.2 nccl "cuda_bridge/nccl.c"

export_as libcudart.so.10.0
compile "$deps/libcudart.so.10.0" "cuda_bridge/cudart.c" \
  -DNVIDIAS_RUNTIME="\"$runtime\"" -DKERNELS_FOLDER="\"1/cuda$PKG_VERSION\""
patchelf --add-needed "$runtime" "$deps/libcudart.so.10.0"
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN' "$deps/libcudart.so.10.0"
