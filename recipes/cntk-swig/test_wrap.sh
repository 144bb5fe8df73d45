#!/bin/sh
# test_wrap.sh PREFIX: wraps a C++ function, and calls it from that environment's Python.
set -eu
headers=$("$1/bin/python" -c 'import sysconfig; print(sysconfig.get_paths()["include"])')
"$1/lib/cntk/build/swig/bin/swig" -c++ -python twice.i
"$1/bin/cntk-c++" -shared -fPIC -I "$headers" twice_wrap.cxx -o _twice.so
"$1/bin/python" -c 'import twice; assert twice.twice("ab") == "abab"'
