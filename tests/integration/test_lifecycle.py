"""Building, creating and removing, when something gets in the way."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import proofs
import pytest
from support import NEWEST, ROOT, TOOL, run, sandbox, slow, tool, write

from cntk_env.environments.base import UNFINISHED


def start(*arguments, env):
    variables = {name: str(value) for name, value in env.items()}
    return subprocess.Popen([TOOL, *map(str, arguments)], env=variables, start_new_session=True)


def kill_when(child, condition):
    while not condition():
        assert child.poll() is None, "it ended before it could be killed"
        time.sleep(0.02)
    os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def test_a_second_build_builds_nothing(site):
    site.stack()
    assert "Nothing to build" in tool("channel", "build", env=site.variables).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_tool_works_outside_the_checkout(site, builder, source, tmp_path):
    site.stack()
    clone = tmp_path / "clone"
    listed = run("git", "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard", cwd=ROOT)
    clone.mkdir()
    run("cp", "-P", "--parents", "-t", clone, *listed.stdout.splitlines(), cwd=ROOT)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "-o", tmp_path / "dist", clone)
        (requirement,) = (tmp_path / "dist").iterdir()
    else:
        identity = "-c user.name=Test -c user.email=test@example.invalid"
        run("sh", "-c", f"git init -q && git add -A && git {identity} commit -qm all", cwd=clone)
        requirement = f"git+{clone.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "tool")
    run(sys.executable, "-m", "pip", "--python", tmp_path / "tool", "install", requirement)
    shutil.rmtree(clone)

    result = run(tmp_path / "tool/bin/cntk-env", "create", "-p", tmp_path / "env", env=builder)
    assert "FeedForwardNet trained" in result.stdout
    assert "Packages to build" not in result.stderr  # so it has every byte of the recipes


def test_a_killed_create_is_completed_and_remove_keeps_the_users_files(site, builder, tmp_path):
    site.stack()
    prefix = tmp_path / "an env"
    command = ["create", "--cpu", "-p", prefix]
    kill_when(start(*command, env=builder), lambda: len(list(prefix.glob("conda-meta/*.json"))) > 5)
    assert (prefix / UNFINISHED).exists()
    assert "FeedForwardNet trained" in tool(*command, env=builder).stdout
    assert "already holds files" in tool(*command, env=builder, status=1).stderr
    assert str(prefix) in tool("list", env=builder).stdout
    assert str(prefix) in tool("kernel", "list", env=builder).stdout

    shown = tool(
        "run",
        "-p",
        prefix,
        "--",
        "sh",
        "-c",
        'echo "$1"; exit 7',
        "-",
        "$(id)",
        env=builder,
        status=7,
    )
    assert shown.stdout == "$(id)\n"

    mine = write(prefix / "lib/my.model", "weights")
    assert str(mine) in tool("remove", "-p", prefix, env=builder).stdout
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == [mine]
    assert tool("kernel", "list", env=builder).stdout == ""


@pytest.mark.parametrize("kind", ["conda", slow("venv")])
def test_what_a_killed_create_left_is_removed(site, builder, kind, tmp_path):
    site.newest()
    prefix = tmp_path / "env"
    place = ["-p", prefix] if kind == "conda" else ["--python", NEWEST, "--venv", prefix]
    child = start("create", "--cpu", *place, env=builder)
    kill_when(child, lambda: (prefix / "lib/cntk/deps/libmklml_intel.so").exists())
    removed = tool("remove", "-p", prefix, env=builder).stdout
    assert not prefix.exists(), removed


@pytest.mark.slow
def test_conda_creates_at_a_prefix_with_a_space(site, conda, builder, tmp_path):
    prefix = tmp_path / "my envs/cntk"
    created = tool("create", "--cpu", "-p", prefix, env=builder | {"CONDA_EXE": conda})
    assert "with conda" in created.stderr
    assert "FeedForwardNet trained" in created.stdout
    proofs.ranks_agree(prefix, tmp_path)
    assert not (tmp_path / "my").exists()


def test_an_environments_own_tool_builds_nothing_that_the_channel_has(site, builder):
    printed = run(site.stack() / "bin/cntk-env", "channel", "build", env=builder).stdout
    assert "Nothing to build" in printed


def listed_packages(state):
    indexes = state.glob("channel/*/repodata.json")
    return {
        i.parent / name for i in indexes for name in json.loads(i.read_text())["packages.conda"]
    }


def test_a_build_survives_a_kill_a_full_disk_and_a_twin(lacking):
    state = lacking["CNTK_ENV_HOME"]
    before = listed_packages(state)
    kill_when(start("channel", "build", env=lacking), lambda: any(state.glob("work/*/*/mirror")))
    small = sandbox("--size", "200000", "--tmpfs", state / "work")
    failure = run(*small, TOOL, "channel", "build", env=lacking, status=1).stderr
    assert "no space left" in failure.lower()
    assert "Traceback" not in failure
    assert listed_packages(state) == before

    twins = [start("channel", "build", env=lacking) for _ in range(2)]
    assert [twin.wait() for twin in twins] == [0, 0]
    (added,) = listed_packages(state) - before
    assert added.name.startswith("cntk-activate")
    assert added.exists()


@pytest.mark.parametrize("content", ["<html>Please sign in</html>", "PK\x03\x04"])
def test_a_bad_download_is_refused_by_name_and_not_kept(lacking, content, tmp_path):
    state = lacking["CNTK_ENV_HOME"]
    for package in state.glob("channel/linux-64/cntk-2.7-py36*"):
        package.unlink()
    run("cp", "-an", f"{(state / 'pkgs').resolve().parent}/channel/noarch", state / "channel")
    name = "cntk-2.7.post2-cp36-cp36m-manylinux1_x86_64.whl"
    write(tmp_path / "mirror" / name, content)
    variables = lacking | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path / "mirror"}
    failure = tool("channel", "build", "--cpu", env=variables, status=1).stderr
    assert f"could not download {name}" in failure
    assert "sha256" in failure
    assert list((state / "sources").iterdir()) == []
