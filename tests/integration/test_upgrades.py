"""An upgrade changes the files that packages own, and no other."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from doctoring import ask
from support import TOOL, needs_root, run, sandbox, tool, write

from cntk_env.state.home import Home

TRAINED = "FeedForwardNet trained"
NOBODY = 65534
# It appends to one file, and makes a numbered one for each line, until its input ends.
JOB = """
import itertools, select, sys
with open("log", "w", buffering=1) as log:
    for step in itertools.count():
        open("%d.txt" % step, "w").write(str(step))
        log.write("%d\\n" % step)
        if select.select([sys.stdin], [], [], 0.1)[0]:
            break
"""
# The tool, which kills itself at that renaming of a new file into the environment.
DYING = """
import os, sys
from cntk_env import cli
left = [int(sys.argv.pop(1))]
def count(event, arguments):
    if event == "os.rename" and "/incoming/" in str(arguments[0]):
        left[0] -= 1
        if not left[0]:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
cli.main(sys.argv[1:])
"""


def start(*command, env):
    variables = {name: str(value) for name, value in env.items()}
    return subprocess.Popen(command, env=variables, start_new_session=True)


def kill_when(condition, child):
    while not condition():
        assert child.poll() is None
        time.sleep(0.005)
    os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def identities(paths):
    return {path: (path.read_text(), path.stat().st_uid, path.stat().st_ino) for path in paths}


def make_due(prefix):
    """An environment that lacks a package is as due for an upgrade as an old one is."""
    for record in prefix.glob("conda-meta/cntk-[ao]*.json"):
        for name in json.loads(record.read_text())["files"]:
            (prefix / name).unlink()
        record.unlink()


@pytest.fixture
def second_state(site, tmp_path):
    """Another state folder with the same packages, and a lock of its own."""
    (state := tmp_path / "second").mkdir()
    (state / "cntk-env.json").write_bytes((site.state / "cntk-env.json").read_bytes())
    for shared in ("toolchain", "pkgs", "channel"):
        (state / shared).symlink_to(site.state / shared)
    return state


def test_a_job_a_mount_and_a_second_upgrade_lose_nothing(site, builder, second_state, tmp_path):
    needs_root("give a file to another user")
    prefix = tmp_path / "envs/mine"
    site.install(prefix, "cntk-cpu-stack=2.7", "python=3.6", "toolz")
    make_due(prefix)
    names = ["notes.txt", "lib/cntk/deps/mine.txt", "locked/kept.txt", "../../disk/data.txt"]
    mine = [write(prefix / name, name) for name in names]
    os.chown(mine[0], NOBODY, NOBODY)
    (prefix / "locked").chmod(0o555)
    (prefix / "mounted").mkdir(), (prefix / "job").mkdir()
    before, upgrade = identities(mine), ["upgrade", "-p", prefix]
    # Without its capabilities, root too is held to a folder's permissions.
    mounted = sandbox("--cap-drop", "ALL", "--bind", tmp_path / "disk", prefix / "mounted")

    def records():
        return sorted(prefix.glob("conda-meta/*.json"))

    python, old_records = [prefix / "bin/python", "-c", JOB], records()
    with subprocess.Popen(python, cwd=prefix / "job", stdin=subprocess.PIPE) as job:
        for path in ("bin", "conda-meta/cntk-[ao]*.json"):
            child = start(*mounted, TOOL, *upgrade, env=builder)
            kill_when(lambda: any(site.state.glob(f"work/rehearsal*/{path}")), child)  # noqa: B023
            assert (identities(mine), records()) == (before, old_records)
        failing = run(
            *mounted, TOOL, *upgrade, env=builder | {"CNTK_ENV_TIMEOUT": "0.01"}, status=1
        )
        assert "was left as it was, since the new packages do not train" in failing.stderr
        assert records() == old_records

        for renaming in (4, 9):
            run(*mounted, sys.executable, "-c", DYING, renaming, *upgrade, env=builder, status=137)
            assert identities(mine) == before
        assert "upgrade" in ask(prefix).checks["packages.files"]["fix"]
        assert TRAINED in run(*mounted, TOOL, *upgrade, env=builder).stdout

        make_due(prefix)
        users = [builder, builder | {"CNTK_ENV_HOME": second_state}]
        both = [start(*mounted, TOOL, *upgrade, env=each) for each in users]
        assert [child.wait() for child in both] == [0, 0]
    assert job.returncode == 0
    steps = (prefix / "job/log").read_text().split()
    assert steps == [str(step) for step in range(len(steps))]
    assert [(prefix / f"job/{step}.txt").read_text() for step in steps] == steps

    assert identities(mine) == before
    assert [*prefix.parent.iterdir()] == [prefix]
    run(prefix / "bin/python", "-c", "import toolz")
    run("grep", "-rlF", "--exclude=*.pyc", "--exclude=history", "work/rehearsal", prefix, status=1)
    assert ask(prefix).problems == {}
    assert "is up to date" in tool(*upgrade, env=builder).stderr

    run(*mounted, TOOL, "remove", "-p", prefix, env=builder)
    assert identities(mine) == before


def test_clean_crosses_no_mount(tmp_path):
    state, mine = Home.locate().claim().path, write(tmp_path / "disk/data.txt", "mine")
    spare = write(state / "sources/spare.whl")
    (state / "work/deep/mounted").mkdir(parents=True)
    run(*sandbox("--bind", mine.parent, state / "work/deep/mounted"), TOOL, "clean")
    assert (mine.read_text(), spare.exists()) == ("mine", False)


def test_the_doctor_names_a_missing_conda_meta(copy):
    prefix = copy()
    run("rm", "-r", prefix / "conda-meta")
    report = ask(prefix)
    assert (report.status, "conda-meta" in repr(report)) == (1, True)


def test_full_keeps_what_pip_installed(site, builder, full, tmp_path):
    prefix = tmp_path / "mine"
    site.install(prefix, "cntk-cpu-stack=2.7", "python=3.6", "pip")
    run(prefix / "bin/pip", "install", "--no-deps", "h5py==2.9.0", "pytz==2020.1", env=builder)
    create = ["create", "--full", "-p", prefix]
    assert "ask for no other" in tool(*create, "--gpu", env=builder, status=2).stderr
    refused = tool(*create, env=builder, status=1).stderr
    assert "would overwrite pip's h5py, pytz" in refused
    assert [path.name for path in prefix.glob("lib/*6/site-packages/h5py-*")] == [
        "h5py-2.9.0.dist-info"
    ]
    run("bash", "-c", refused.split("first run: ")[1].splitlines()[0] + " -y", env=builder)
    assert TRAINED in tool(*create, env=builder).stdout
    assert run(prefix / "bin/jupyter-notebook", "--version").stdout == "6.3.0\n"
