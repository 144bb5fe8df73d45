# shellcheck shell=sh
_cntk_prefix=$CONDA_PREFIX
# shellcheck source=../libexec/add-paths.sh
. "$_cntk_prefix/libexec/cntk/add-paths.sh"
/bin/sh "$CONDA_PREFIX/libexec/cntk/first-check.sh" "$CONDA_PREFIX" || :
