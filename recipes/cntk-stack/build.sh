#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
# The installer puts the environment's own folder in place of $PREFIX. On Windows that would need
# JSON's escapes, so the spec says `python`, which a Jupyter takes to mean its own.
program=$PREFIX/bin/python site=$PREFIX/lib/python$PYTHON_VERSION/site-packages
[ "$target_platform" != win-64 ] || program=python site=$PREFIX/Lib/site-packages
install -D -m 644 -t "$site" inside/cntk_kernel.py

# pip takes a requirement of cntk-gpu as met, and so does not put Microsoft's wheel over ours.
printf 'Metadata-Version: 1.1\nName: cntk-gpu\nVersion: %s\n' "$PKG_VERSION" >"$site/cntk_gpu.egg-info"

mkdir -p "$PREFIX/share/jupyter/kernels/$KERNEL"
cat >"$PREFIX/share/jupyter/kernels/$KERNEL/kernel.json" <<SPEC
{
  "argv": ["$program", "-E", "-m", "cntk_kernel", "-f", "{connection_file}"],
  "display_name": "$KERNEL_TITLE",
  "language": "python"
}
SPEC
