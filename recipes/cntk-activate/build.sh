#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
mkdir -p "$PREFIX/etc/conda"
if [ "$target_platform" = win-64 ]; then
  root=$PREFIX/Library
  cp -r activation/windows/{activate.d,deactivate.d} "$PREFIX/etc/conda"
  sed -i 's/$/\r/' "$PREFIX"/etc/conda/*/cntk.bat
else
  root=$PREFIX
  cp -r activation/{activate.d,deactivate.d} "$PREFIX/etc/conda"
  mkdir "$PREFIX/libexec"
  cp -r activation/libexec "$PREFIX/libexec/cntk"
fi
install -D -m 644 -t "$root/lib/cntk/python/cntk_check" inside/{__init__,feedforward,layers}.py
install -D -m 644 -t "$PREFIX/share/cntk" activation/starter.ipynb
