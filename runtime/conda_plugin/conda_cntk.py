"""The conda plugin. conda imports it for every command, so the work is left to cntk-env."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from glob import escape, glob

from conda.plugins import hookimpl, types

CHANNEL = "ourchannel"
STACKS = ("cntk-gpu-stack", "cntk-cpu-stack")


def cntk_env(arguments: Sequence[str]) -> int:
    sys.stdout.flush()
    folder, ending = ("Scripts", ".exe") if os.name == "nt" else ("bin", "")
    conda, tool = (
        os.path.join(sys.prefix, folder, name + ending) for name in ("conda", "cntk-env")
    )
    return subprocess.call([tool, *arguments], env={**os.environ, "CONDA_EXE": conda})


def has_cntk(prefix: str) -> bool:
    patterns = (
        "conda-meta/libcntk-*.json",
        "lib/python*/site-packages/cntk*-info",
        "Lib/site-packages/cntk*-info",
    )
    return any(glob(os.path.join(escape(str(prefix)), pattern)) for pattern in patterns)


def diagnose(prefix: str, verbose: bool) -> None:
    if has_cntk(prefix):
        cntk_env(["doctor", "-p", str(prefix), *(["--verbose"] if verbose else [])])
        print()


def fix(prefix: str, args: object, confirm: Callable[[str], None]) -> int:
    if not has_cntk(prefix):
        return 0
    command = ["doctor", "-p", str(prefix), "--fix"]
    if cntk_env([*command, "--dry-run"]) == 0:
        return 0
    confirm("Repair CNTK?")
    return cntk_env([*command, "--yes"])


@hookimpl
def conda_subcommands() -> Iterator[types.CondaSubcommand]:
    yield types.CondaSubcommand(
        name="cntk", summary="Install, check and repair Microsoft's CNTK.", action=cntk_env
    )


@hookimpl
def conda_health_checks() -> Iterator[types.CondaHealthCheck]:
    fixers = "fixer" in types.CondaHealthCheck.__dataclass_fields__  # since conda 26.1
    extra = {"fixer": fix, "summary": "CNTK loads and trains", "fix": "Restore its files"}
    yield types.CondaHealthCheck(name="cntk", action=diagnose, **(extra if fixers else {}))


@hookimpl(optionalhook=True)  # since conda 26.7
def conda_error_hints(error: Exception) -> Iterator[types.CondaErrorHint]:
    from conda.base.context import context

    about_us = any(word in str(error) for word in (CHANNEL, *STACKS))
    if about_us and CHANNEL not in context.custom_multichannels:
        yield types.CondaErrorHint(
            text=f"{CHANNEL} is built on your side, and is not registered here. "
            "Run: conda cntk channel build && conda cntk channel register",
            hint_code="cntk_channel_not_registered",
        )
