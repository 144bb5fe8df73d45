"""Checks a machine against one of profiles/*.yaml: a list of what some build needs.

Each requirement, by id, has `what` and may have:

platform   linux-64 or win-64, if it concerns only one
machine    what `uname -m` must say
in, files  folders, and the files that one of them must hold. A folder may start with $VARIABLE or
           $PREFIX, the environment, and may have wildcards after that
configure  in place of those two: an option of CNTK's configure, as the catalog describes it
run        a command; with `in`, its program is in that folder
version    a pattern whose groups give the version, from the output or else the first file
wanted     the versions that do
when       another id, and the versions of it for which this one matters
optional   what is lost without it, which makes it a warning
if_set     true to pass it over while its variable is unset
fix        a command to paste
"""

import glob
import os
import platform
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

from cntk_env import catalog
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host, process

FOLDER = Path(__file__).with_name("profiles")
LIMIT = 60  # seconds; Bazel unpacks itself on its first run
CONFIGURE_ROOTS = ("$HOME", "/usr", "/usr/local", "/opt", "/opt/local")


class UnmetError(Exception):
    """Says what was found in place of a requirement."""


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def _as_configure_looks(option: str) -> dict[str, list[str]]:
    ours, *markers = catalog.load().configure_supplied[option]
    tails = (f"/{option}*", f"/{option}*/*", "")
    usual = [root + tail for tail in tails for root in CONFIGURE_ROOTS]
    return {"in": [f"$PREFIX/{ours}", *usual], "files": markers}


def _variable(pattern: str) -> str | None:
    return pattern[1:].partition("/")[0] if pattern.startswith("$") else None


def _folder(need: Any, variables: Mapping[str, str]) -> Path:
    for pattern in need["in"]:
        if name := _variable(pattern):
            if not variables.get(name):
                continue
            pattern = glob.escape(variables[name]) + pattern[1 + len(name) :]
        for folder in map(Path, sorted(glob.glob(pattern))):
            if all(any(folder.glob(file)) for file in need["files"]):
                return folder
    files, name = " and ".join(need["files"]), _variable(need["in"][0])
    if len(need["in"]) > 1 or name in (None, "PREFIX"):
        raise UnmetError(f"no {files} in {list_briefly(need['in'], 3)}")
    if not variables.get(name or ""):
        raise UnmetError(f"{name} is not set; it must name the folder with {files}")
    raise UnmetError(f"{name} is {variables[name or '']}, which lacks {files}")


def _find(need: Any, variables: Mapping[str, str]) -> tuple[str, str | None]:
    """Returns where the requirement is, and its version."""
    if "machine" in need:
        if platform.machine() != need["machine"]:
            raise UnmetError(f"this machine is {platform.machine()}")
        return platform.machine(), None
    folder = _folder(need, variables) if "in" in need else None
    where, text = str(folder), ""
    if "run" in need:
        where = str(folder / need["run"][0]) if folder else need["run"][0]
        if not shutil.which(where):
            raise UnmetError(f"there is no program {where}")
        outcome = process.probe([where, *need["run"][1:]], process.probe_limit(LIMIT))
        if outcome.status != 0:
            raise UnmetError(f"it {outcome.failure}")
        text = outcome.stdout + outcome.stderr
    elif folder and "version" in need:
        text = (folder / need["files"][0]).read_text("utf-8", "replace")
    if "version" not in need:
        return where, None
    if match := re.search(need["version"], text):
        return where, ".".join(match.groups())
    raise UnmetError(f"{where} is something else: {text.strip().partition(chr(10))[0]}")


def _judge(need: Any, variables: Mapping[str, str]) -> tuple[Finding, str | None]:
    version = None
    try:
        where, version = _find(need, variables)
        if version and version not in SpecifierSet(need.get("wanted", "")):
            raise UnmetError(f"{where} is version {version}")
    except (UnmetError, OSError) as error:
        message = f"needs {need['what']}: {error}"
        if "optional" in need:
            message += f". Without it, {need['optional']}"
        return Finding("warn" if "optional" in need else "fail", message, need.get("fix")), version
    found = f"{where}, version {version}" if version else where
    return Finding("ok", f"{need['what']}: {found}"), version


def examine(name: str, prefix: Path | None) -> dict[str, Finding]:
    catalog.require_known("the profile", name, names())
    variables = {**os.environ, "PREFIX": str(prefix or "")}
    findings: dict[str, Finding] = {}
    versions: dict[str, str | None] = {}
    for key, need in catalog.read_yaml(FOLDER / f"{name}.yaml").items():
        if need.get("platform", host.PLATFORM) != host.PLATFORM:
            continue
        if "configure" in need:
            need |= _as_configure_looks(need["configure"])
        other, wanted = need.get("when", (None, ""))
        if other and not ((found := versions[other]) and found in SpecifierSet(wanted)):
            findings[key] = Finding("skip", f"matters only with {other} {wanted}")
        elif need.get("if_set") and not variables.get(_variable(need["in"][0]) or ""):
            findings[key] = Finding("skip", f"{need['in'][0][1:]} is not set")
        else:
            findings[key], versions[key] = _judge(need, variables)
    return findings
