"""Running programs as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROGRAMS = ROOT / "tests/programs"
TOOL = Path(sys.executable).with_name("cntk-env")
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
NETWORK = re.compile(r"PIP_.*|.*_PROXY|SSL_CERT_.*|.*_CA_BUNDLE", re.I)


LAST_RELEASE = "08a1107"
NEWEST = "3.14"  # the newest Python that the packages are built for
# What scripts/set-up installs, which it can only as root.
FROM_APT = ["bwrap", "chromium", "curl", "fish", "g++", "gcc", "ip", "openssl", "qemu-x86_64"]
FROM_APT += ["ssh", "strace", "tcsh", "valgrind", "wine", "zsh"]


def needs_root(why):
    if os.geteuid() != 0:
        pytest.skip(f"only root can {why}")


def needs(*programs):
    """For root, a missing program is a failure."""
    for name in (Path(str(program)).name for program in programs):
        if name in FROM_APT and not shutil.which(name, path=SYSTEM_PATH):
            needs_root(f"install {name}")


def needs_namespaces():
    if subprocess.run(["/usr/bin/unshare", "-rm", "true"], capture_output=True).returncode:
        needs_root("make a namespace on this machine")


def last_release(folder, commit=LAST_RELEASE):
    """Unpacks the source of the release whose names and files must keep working."""
    folder.mkdir(parents=True)
    git = ["git", "-c", "safe.directory=*", "-C", ROOT, "archive", commit]
    archive = subprocess.run(git, capture_output=True)
    if archive.returncode:  # in CI, a test that is left out fails the run
        pytest.skip(f"this clone lacks commit {commit}; `git fetch --unshallow` brings it")
    run("tar", "-x", "-C", folder, input=archive.stdout, text=False)
    return folder


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def scratch_variables(folder):
    """A user with an empty home and no conda, who keeps this machine's way to the registries."""
    for name in ("user", "tmp"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    network = {name: value for name, value in os.environ.items() if NETWORK.fullmatch(name)}
    if "SSL_CERT_FILE" in network:  # mamba would take the certificates of its own environment
        network["MAMBA_SSL_VERIFY"] = network["SSL_CERT_FILE"]
    return network | {
        "HOME": str(folder / "user"),
        "CNTK_ENV_HOME": str(folder / "state"),
        "PATH": f"{TOOL.parent}:{SYSTEM_PATH}",
        "LANG": "C.UTF-8",
        "ORT_DISABLE_TELEMETRY": "1",
        "KMP_BLOCKTIME": "0",  # CNTK's waiting threads leave the processors to the other worker
        "CONDA_OVERRIDE_CUDA": "11.4",  # a driver for CUDA 10 alone, whatever else has been built
        "TMPDIR": str(folder / "tmp"),
    }


def run(*command, env=None, status=0, timeout=3000, **options):
    needs(command[0])
    options = {"text": True} | options
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    result = subprocess.run(
        list(map(str, command)),
        env=(env and {name: str(value) for name, value in env.items()}) or env,
        capture_output=True,
        timeout=timeout,
        **options,
    )
    if status is not None:
        assert result.returncode == status, f"{command}\n{result.stdout}\n{result.stderr}"
    return result


def tool(*arguments, **options):
    result = run(TOOL, *arguments, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def program(prefix, name, *arguments, before=(), env=None, **options):
    """Runs one of programs/ with no variables at all, and returns the JSON of its last line."""
    command = [*before, prefix / "bin/python", "-B", PROGRAMS / name, *arguments]
    return json.loads(run(*command, env=env or {}, **options).stdout.splitlines()[-1])


def write(path, text=""):
    """Replaces the file: in a linked copy of an environment, writing into it would hit both."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text)
    return path


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def compile_library(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    run("gcc", "-shared", "-fPIC", "-x", "c", "-", "-x", "none", "-o", path, *flags, input=source)
    return path


def site_packages(prefix):
    return next(p for p in prefix.glob("lib/python*/site-packages") if not p.parent.is_symlink())


def sandbox(*options):
    """The start of a command that sees this machine, but for what the options mount over it."""
    needs("bwrap"), needs_namespaces()
    return ["/usr/bin/bwrap", "--dev-bind", "/", "/", *options, "--"]


def hiding(folder, name):
    """bwrap's options that make the folder anew, with all that it has but that name."""
    options = ["--tmpfs", folder]
    for entry in (entry for entry in Path(folder).iterdir() if entry.name != name):
        is_link = entry.is_symlink()
        options += [
            *(["--symlink", os.readlink(entry)] if is_link else ["--dev-bind", entry]),
            entry,
        ]
    return options


def software_gpu(*options):
    """The start of a command that has simulated cards."""
    needs("g++")
    if not Path("/usr/include/lz4.h").exists():
        needs_root("install liblz4-dev")
    return [ROOT / "scripts/on-software-gpu", *options]
