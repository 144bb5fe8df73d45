#!/bin/bash
set -euo pipefail
root=$PREFIX/lib/cntk/build/protobuf
mkdir -p "$root"/{bin,lib,include}

# The archive has no build system for Protobuf, only this list of its sources.
grep -o "google/[^']*\.cc" protobuf/protoc_lib_deps.py >all.txt
grep -o "google/[^']*\.proto" protobuf/protoc_lib_deps.py >protos.txt
compiler='/compiler/'
mapfile -t library < <(grep -v "$compiler" all.txt)
mapfile -t program < <(grep "$compiler" all.txt && echo google/protobuf/compiler/main.cc)
cd protobuf/third_party/protobuf/src

compile() { # LEVEL FILE...; the string ABI is cntk-c++'s
  printf '%s\n' "${@:2}" | xargs -P "$CPU_COUNT" -I FILE \
    "$CXX" "$1" -std=gnu++11 -w -fPIC -DNDEBUG -DHAVE_PTHREAD -D_GLIBCXX_USE_CXX11_ABI=0 -I . -c FILE -o FILE.o
}
compile -O1 "${library[@]}"
compile -O0 "${program[@]}" # it runs for milliseconds, and optimising it takes minutes

"$AR" rcs "$root/lib/libprotobuf.a" "${library[@]/%/.o}"
"$CXX" -s -static-libstdc++ -static-libgcc "${program[@]/%/.o}" "$root/lib/libprotobuf.a" -pthread -o "$root/bin/protoc"

{ find google -name '*.h' -not -name '*test*' && cat "$SRC_DIR/protos.txt"; } | xargs cp --parents -t "$root/include"
mkdir -p "$PREFIX/share/licenses/cntk-protobuf"
sed '/^$/q' google/protobuf/message.h >"$PREFIX/share/licenses/cntk-protobuf/LICENSE"
