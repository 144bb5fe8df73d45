#!/bin/bash
# The folder comes after site-packages, and has no metadata. So conda and pip can install a
# Jupyter of any version beside it, and neither overwrites these files.
set -euo pipefail
private=$PREFIX/Library/lib/cntk/kernel notices=$PREFIX/share/licenses/cntk-ipykernel
mkdir -p "$private" "$notices" "$PREFIX/Lib/site-packages"
rm -rf wheels/*/*.data
# Type stubs of other libraries, whose paths come close to Windows' limit of 260 characters.
rm -rf wheels/jedi/jedi/third_party/{django-stubs,typeshed/third_party/*/*/}
if [ -f wheels/tornado/setup.py ]; then # it has no wheel for Python 2.7
  mv wheels/tornado/LICENSE "$notices/LICENSE.tornado"
  mv wheels/tornado/tornado "$private"
  rm -r wheels/tornado
fi
mv wheels/*/*.dist-info "$notices"
cp -r wheels/*/* "$private"
echo ../../Library/lib/cntk/kernel >"$PREFIX/Lib/site-packages/cntk-ipykernel.pth"
