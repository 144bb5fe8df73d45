#!/bin/bash
set -euo pipefail
deps=$PREFIX/lib/cntk/deps
notices=$PREFIX/share/licenses/cntk-opencv
mkdir -p "$deps" "$notices"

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

sed -n '1,/^\/\/M\*\//p' opencv/include/opencv2/core.hpp >"$notices/opencv.txt"
cp jpeg/info/licenses/LICENSE0.txt "$notices/jpeg.txt"
for name in jasper libtiff libzip; do
  cp "$name/info/LICENSE.txt" "$notices/$name.txt"
done
