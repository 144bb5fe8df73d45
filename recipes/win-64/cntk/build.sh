#!/bin/bash
set -euo pipefail
site=$PREFIX/Lib/site-packages
mkdir -p "$site"
cd wheel
rm -r cntk/libs # they are in libcntk and its dependencies
sed -i 's/\r$//' cntk/{__init__,core,sample_installer}.py
for name in no-false-warnings keep-library-path find-dlls integer-data no-pip-import; do
  patch -p1 --no-backup-if-mismatch <"$RECIPE_DIR/patches/$name.patch"
done
cp -r cntk cntk-*.dist-info _cntk_py*.pyd "$RECIPE_DIR"/{_cntk_*.py,cntk.pth} "$site"

# pip sees the package as installed. Its list of files must name only what is there.
cd "$site"
info=$(echo cntk-*.dist-info)
echo conda >"$info/INSTALLER"
find . -type f -printf '%P,,\n' | sort >"$SRC_DIR/RECORD"
mv "$SRC_DIR/RECORD" "$info/RECORD"
