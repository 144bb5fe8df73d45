"""Runs Windows' activation hooks, and then a command.

cmd runs only the hooks: it would read the command's arguments as its own language.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

assert sys.platform == "win32"

from cntk_env.system.windows_jobs import tie


def after_hooks() -> dict[str, str]:
    if os.environ.pop("_CNTK_ENV_PREFIX") != os.environ.get("CONDA_PREFIX"):
        return dict(os.environ)  # a virtual environment, which has none
    hooks = sorted(Path(os.environ["CONDA_PREFIX"]).glob("etc/conda/activate.d/*.bat"))
    ours = {
        "_CNTK_ENV_HOOKS": " ".join(f'"{hook}"' for hook in hooks),
        "_CNTK_ENV_PYTHON": sys.executable,
        "_CNTK_ENV_RUNNER": f'"{Path(__file__).with_name("run_hooks.bat")}"',
    }
    command = [os.environ["COMSPEC"], "/d", "/c", "call", "%_CNTK_ENV_RUNNER%"]
    listing = subprocess.run(command, stdin=DEVNULL, stdout=PIPE, env=os.environ | ours).stdout
    if not listing:
        sys.exit("cntk-env: an activation hook ended the shell")
    return {name: value for name, value in json.loads(listing).items() if name not in ours}


def run(command: list[str]) -> int:
    variables = after_hooks()
    program = shutil.which(command[0], path=variables["PATH"])
    if not program:
        print(f"cntk-env: {command[0]}: not found", file=sys.stderr)
        return 127
    # Ctrl-C reaches the command by itself. A kernel needs the handles that Jupyter passed.
    signal.signal(signal.SIGINT, lambda *_: None)
    child = subprocess.Popen([program, *command[1:]], env=variables, close_fds=False)
    tie(child.pid, descendants=False)
    status = child.wait()
    return status - (status >> 31 << 32)  # sys.exit takes a signed 32-bit number


def main() -> None:
    sys.exit(run(sys.argv[1:]))
