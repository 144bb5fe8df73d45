#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
[ "$target_platform" != win-64 ] || PYTHONPATH=shared exec "$SYS_PYTHON" "$RECIPE_DIR/build_windows.py"

notices=$PREFIX/share/licenses/cntk-opencv
mkdir -p "$notices"
sed -n '1,/^\/\/M\*\//p' opencv/include/opencv2/core.hpp >"$notices/opencv.txt"
cp libzip/info/LICENSE.txt "$notices/libzip.txt"

deps=$PREFIX/lib/cntk/deps
mkdir -p "$deps"
libraries=(opencv/lib/libopencv_{core,imgproc,imgcodecs}.so.3.1 wheel/cntk/libs/libzip.so.4)
install -t "$deps" "${libraries[@]}"

# The old codecs get sonames of their own. A process holds one library a soname, and pillow, which
# needs newer ones, would otherwise be handed these.
renames=()
for codec in jasper/lib/libjasper.so.1 jpeg/lib/libjpeg.so.9 libtiff/lib/libtiff.so.5; do
  old=${codec##*/}
  new=libcntk-${old#lib}
  install "$codec" "$deps/$new"
  patchelf --set-soname "$new" "$deps/$new"
  renames+=(--replace-needed "$old" "$new")
done

for library in "$deps"/*; do
  patchelf "${renames[@]}" "$library"
  # shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
  patchelf --set-rpath '$ORIGIN:$ORIGIN/../..' "$library"
  # glibc 2.41 refuses to load a library that asks for an executable stack. OpenCV never uses it.
  patchelf --clear-execstack "$library"
done

cp jpeg/info/licenses/LICENSE0.txt "$notices/jpeg.txt"
for name in jasper libtiff; do
  cp "$name/info/LICENSE.txt" "$notices/$name.txt"
done
