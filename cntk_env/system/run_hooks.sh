# shellcheck shell=sh
# Runs the activation hooks of the environment $_CNTK_ENV_PREFIX, then becomes its arguments.
# The command arrives as arguments, never as text. A hook's output must not land in the command's.
_run_hooks() {
  if [ "${VIRTUAL_ENV-}" = "$_CNTK_ENV_PREFIX" ]; then
    _hook=$VIRTUAL_ENV/libexec/cntk/first-check.sh
    [ ! -f "$_hook" ] || /bin/sh "$_hook" "$VIRTUAL_ENV"
    return
  fi
  for _hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    [ ! -f "$_hook" ] || . "$_hook"
  done
}
_run_hooks >&2
unset _CNTK_ENV_PREFIX
exec "$@"
