#!/bin/bash
set -euo pipefail
kernel=$PREFIX/share/jupyter/kernels/$KERNEL
install -D -t "$kernel" "$RECIPE_DIR/launch"
sed "s/@TITLE@/$KERNEL_TITLE/" "$RECIPE_DIR/kernel.json" >"$kernel/kernel.json"
