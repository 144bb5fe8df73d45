#!/bin/bash
# shellcheck disable=SC2154 # conda-build exports the variant
set -euo pipefail
# The installer puts the environment's own folder in place of $PREFIX. On Windows that would need
# JSON's escapes, so the spec says `python`, which a Jupyter takes to mean its own.
program=$PREFIX/bin/python site=$PREFIX/lib/python$PYTHON_VERSION/site-packages
[ "$target_platform" != win-64 ] || program=python site=$PREFIX/Lib/site-packages
install -D -m 644 -t "$site" inside/cntk_kernel.py

mkdir -p "$PREFIX/share/jupyter/kernels/$KERNEL"
cat >"$PREFIX/share/jupyter/kernels/$KERNEL/kernel.json" <<SPEC
{
  "argv": ["$program", "-E", "-m", "cntk_kernel", "-f", "{connection_file}"],
  "display_name": "$KERNEL_TITLE",
  "language": "python"
}
SPEC
