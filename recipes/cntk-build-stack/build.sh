#!/bin/bash
# Lays each dependency out as CNTK's configure expects: ROOT/include, ROOT/lib, ROOT/bin.
set -euo pipefail
mkdir -p "$PREFIX"/lib/cntk/build/{opencv/lib,libzip/lib,mpi/bin}
cd "$PREFIX/lib/cntk/build"

mv "$SRC_DIR/opencv/include" opencv
for module in core imgproc imgcodecs; do
  ln -s "../../../deps/libopencv_$module.so.3.1" "opencv/lib/libopencv_$module.so"
done

mv "$SRC_DIR/libzip/include" libzip
ln -s ../../../deps/libzip.so.4 libzip/lib/libzip.so

# CNTK's Makefile compiles everything with ROOT/bin/mpic++.
install -t mpi/bin "$RECIPE_DIR/mpic++"
ln -s ../../../../include mpi/include
ln -s ../../.. mpi/lib
