"""Activates an environment for one command, without conda."""

import os
import shutil
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

from cntk_env import files, host
from cntk_env.environment import Environment
from cntk_env.process import Command

# The command arrives as arguments, never as text. A hook's output must not land in the command's.
SOURCE_HOOKS_THEN_EXEC = """
_run_hooks() {
  if [ "${VIRTUAL_ENV-}" = "$_CNTK_ENV_PREFIX" ]; then
    _hook=$VIRTUAL_ENV/libexec/cntk/first-check.sh
    [ ! -f "$_hook" ] || /bin/sh "$_hook" "$VIRTUAL_ENV"
    return
  fi
  for _hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do
    [ ! -f "$_hook" ] || . "$_hook"
  done
}
_run_hooks >&2
unset _CNTK_ENV_PREFIX
exec "$@"
"""


def variables(environment: Environment, base: Mapping[str, str]) -> dict[str, str]:
    """What conda sets before it runs the hooks."""
    prefix = environment.prefix
    state = prefix / "conda-meta/state"  # `conda env config vars`
    names = {"VIRTUAL_ENV": str(prefix)}
    if not environment.is_venv:
        name = prefix.name if prefix.parent.name == "envs" else str(prefix)
        names = {"CONDA_PREFIX": str(prefix), "CONDA_DEFAULT_ENV": name}
    return {
        **base,
        **names,
        **(files.read_json(state).get("env_vars", {}) if state.exists() else {}),
        "PATH": os.pathsep.join(
            [*map(str, host.program_folders(prefix)), base.get("PATH") or os.defpath]
        ),
        "_CNTK_ENV_PREFIX": str(prefix),
    }


def wrap(command: Command) -> list[str | Path]:
    """The command, after the hooks. It needs variables()."""
    if host.WINDOWS:
        return [sys.executable, "-I", "-m", "cntk_env.workers.activated", *command]
    # Other packages' hooks, the compilers' among them, assume bash.
    shell = shutil.which("bash") or "/bin/sh"
    return [shell, "-c", SOURCE_HOOKS_THEN_EXEC, "cntk-env", *command]


def quiet_variables(environment: Environment) -> dict[str, str]:
    """For our own children, which must not set the first-activation check off."""
    return variables(environment, os.environ) | {"CNTK_ENV_SKIP_CHECK": "1"}


def execute(environment: Environment, command: Command, base: Mapping[str, str]) -> NoReturn:
    """Becomes the command, so that signals and the exit status pass straight through."""
    if sys.platform == "win32":
        from cntk_env.workers import activated

        wanted = variables(environment, base)
        os.environ.clear()
        os.environ.update(wanted)
        sys.exit(activated.run(list(map(str, command))))
    # Python ignores these, and exec would hand that on.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    arguments = tuple(wrap(command))
    os.execve(arguments[0], arguments, variables(environment, base))
