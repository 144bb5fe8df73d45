"""The flags with which CNTK's configure finds the tools of cntk-build-stack in an environment."""

import shlex

from cntk_env import catalog
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.system import host

PYTHONS = ("2.7", "3.5", "3.6")  # those that configure knows
COMPILER = "bin/cntk-cc"
# configure turns these on by itself. Multiverso is a submodule that a plain clone lacks, and the
# Java binding copies the files of Open MPI 1.10. A later --with-cuda turns CUDA on again.
TURNED_OFF = ["--asgd=no", "--java=no", "--cuda=no"]


def _require_tools(environment: Environment, channel: str) -> None:
    prefix = environment.prefix
    supplied = catalog.load().configure_supplied.values()
    for path in (prefix / folder / marker for folder, *markers in supplied for marker in markers):
        if not path.exists():
            raise CntkEnvError(
                f"{path} is missing. Add the build tools with:\n"
                "    cntk-env channel build --build-tools && cntk-env channel register\n    "
                + host.quote("conda", "install", "-p", prefix, "-c", channel, "cntk-build-stack")
            )
    if not (prefix / COMPILER).exists():
        command = host.quote("cntk-env", "upgrade", "-p", prefix)
        raise CntkEnvError(f"the compiler in {prefix} cannot build CNTK. Renew it with: {command}")


def configure_args(environment: Environment, channel: str) -> list[str]:
    prefix, python = environment.prefix, environment.python_version or ""
    _require_tools(environment, channel)
    if shlex.quote(str(prefix)) != str(prefix):
        raise CntkEnvError(
            f"CNTK's Makefile takes no path with a space or another special character, as {prefix} "
            "has. Build in an environment with a plain path"
        )
    supplied = catalog.load().configure_supplied.items()
    flags = [f"--with-{option}={prefix / folder}" for option, (folder, *_) in supplied]
    digits = python.replace(".", "")
    if python in PYTHONS:
        flags += [f"--with-py-versions={digits}", f"--with-py{digits}-path={prefix}"]
    return flags + TURNED_OFF
