#!/bin/bash
set -euo pipefail
root=$PREFIX/lib/cntk/build/boost
mkdir -p "$root"

# CNTK uses none of these, and they would tie the package to one Python and to ICU 56.
rm -r boost/lib/libboost_{python,locale,regex,graph,log}* boost/include/boost/python*
mv boost/{include,lib} "$root"
