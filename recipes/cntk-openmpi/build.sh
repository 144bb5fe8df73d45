#!/bin/bash
set -euo pipefail
deps=$PREFIX/lib/cntk/deps
mkdir -p "$deps"

# Not $LDFLAGS: it would write the build's own prefix into each library.
shared() { "$CC" -O2 -Wall -Werror -fPIC -shared -s -Wl,--enable-new-dtags "$@"; }

# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
shared mpi_bridge/{bridge,singleton}.c -o "$deps/libmpi.so.12" -Wl,-soname,libmpi.so.12 \
  -Wl,-rpath,'$ORIGIN/../..' -Wl,-rpath-link,"$PREFIX/lib" -Wl,--no-as-needed -L"$PREFIX/lib" -lmpi -ldl
shared mpi_bridge/cxx_bindings.c -o "$deps/libmpi_cxx.so.1" -Wl,-soname,libmpi_cxx.so.1
shared mpi_bridge/no_ssh.c -o "$PREFIX/lib/openmpi/mca_plm_cntk.so"
