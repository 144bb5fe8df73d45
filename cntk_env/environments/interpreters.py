"""The Python that a virtual environment is made from."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cntk_env.errors import CntkEnvError
from cntk_env.state import clients, toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import process, trees
from cntk_env.system.progress import step

QUESTION = """
import json, os, platform, sys, sysconfig
threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
print(json.dumps({
    "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "version": "%d.%d" % sys.version_info[:2] + threads,
    "stdlib": os.path.dirname(os.path.realpath(os.path.splitext(os.__file__)[0] + ".py")),
    "fits": platform.python_implementation() == "CPython" and sys.maxunicode > 0xFFFF,
}))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: str
    stdlib: Path


def inspect(program: str | Path) -> Interpreter:
    outcome = process.probe([program, "-c", QUESTION], 30, clients.child_environment())
    if not outcome.reports:
        raise CntkEnvError(f"{program} is not a working Python: it {outcome.failure}")
    answer = outcome.reports[-1]
    if not answer["fits"]:
        raise CntkEnvError(f"{program} cannot load CNTK, which needs CPython with wide Unicode")
    return Interpreter(Path(answer["executable"]), answer["version"], Path(answer["stdlib"]))


def obtain(home: LockedHome, version: str) -> Interpreter:
    """Finds the machine's own Python of that version, or else installs conda-forge's."""
    # The distributions' Python 2.7 has a site.py that looks past an environment's site-packages.
    if version != "2.7" and (program := shutil.which(f"python{version}")):
        # It may be a shim of pyenv's for a version that is not selected, or be free-threaded.
        with suppress(CntkEnvError):
            if (found := inspect(program)).version == version:
                return found
    prefix = home / "interpreters" / version
    stamp = prefix / "conda-meta/cntk-env-finished"
    if not stamp.exists():
        trees.delete(prefix)
        client = toolchain.client(home).unlisted()
        clients.prepare_prefix(prefix)
        with step(f"Installing Python {version}"):
            client.install(prefix, [f"python={version}"], home.new_log("interpreter"))
        stamp.touch()
    return inspect(prefix / "bin/python")
