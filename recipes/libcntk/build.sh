#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant: $device
set -euo pipefail
lib=$PREFIX/lib/cntk/lib
deps=$PREFIX/lib/cntk/deps
mkdir -p "$lib" "$deps"

# Not $LDFLAGS: it would write the build's own prefix into each library.
compile() {
  "$CC" -O2 -Wall -Werror -fPIC -shared -s "$RECIPE_DIR/$1" -o "$deps/$2" -Wl,-soname,"$2" -ldl
}

install -t "$lib" wheel/cntk/libs/{libCntk,Cntk}.*.so
# It needs Halide, by a path on Microsoft's build machine, and can never load.
rm "$lib"/Cntk.BinaryConvolution-*.so
"$STRIP" --strip-unneeded "$lib"/*.so

# First in the list, so that MKLML finds our answers before its own.
compile tuning.c libcntk-tuning.so
patchelf --add-needed libcntk-tuning.so "$lib"/libCntk.Math-*.so

if [ "$device" = gpu ]; then
  compile nvml.c libcntk-nvml.so
  patchelf --replace-needed libnvidia-ml.so.1 libcntk-nvml.so "$lib"/libCntk.{Core,Math}-*.so
fi

# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
patchelf --set-rpath '$ORIGIN:$ORIGIN/../deps:$ORIGIN/../..' "$lib"/*.so
install -D -m 644 -t "$PREFIX/share/licenses/libcntk" "$RECIPE_DIR/LICENSE.cntk"
