#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
cd wheel
rm -rf cntk/libs # they are in libcntk and its dependencies
for name in $PATCHES; do
  # The files of the Windows wheels have Windows' line endings.
  sed -n 's|^+++ b/||p' "$RECIPE_DIR/patches/$name.patch" | xargs sed -i 's/\r$//'
  patch -p1 --no-backup-if-mismatch <"$RECIPE_DIR/patches/$name.patch"
done
cp -r "$SRC_DIR/guards" cntk/_guards
printf '\n\nfrom ._guards import install as _installed\n' >>cntk/__init__.py

site=$SP_DIR ours=("$SRC_DIR"/startup/{_cntk_site.py,cntk.pth})
if [ "$target_platform" = win-64 ]; then
  site=$PREFIX/Lib/site-packages ours+=("$SRC_DIR/startup/_cntk_dlls.py")
fi
mkdir -p "$site"
cp -r cntk cntk-*.dist-info _cntk_py* "${ours[@]}" "$site"
[ "$target_platform" = win-64 ] || bash "$RECIPE_DIR/adapt_extension.sh"

# pip sees the package as installed, and the numpy that it can take. Its list of files must
# name only what is there.
cd "$site"
info=$(echo cntk-*.dist-info)
echo conda >"$info/INSTALLER"
sed -i "s/^Requires-Dist: numpy.*/Requires-Dist: $NUMPY/" "$info/METADATA"
find cntk "$info" _cntk_* cntk.pth -type f -printf '%p,,\n' | sort >"$SRC_DIR/RECORD"
mv "$SRC_DIR/RECORD" "$info/RECORD"
