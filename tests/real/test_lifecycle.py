"""Building, creating and removing, as the README has them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import ROOT, TOOL, run, sandbox, slow, tool, write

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


def test_the_first_command_trains_and_says_how_to_activate(site):
    output = site.first_run.stdout
    assert "FeedForwardNet trained on the CPU" in output
    activate = output.splitlines()[-1]
    result = run("bash", "-c", f"{activate} && which python cntk-env", env=site.variables)
    assert result.stdout.split() == [f"{site.folder}/first/bin/{n}" for n in ("python", "cntk-env")]
    assert "FeedForwardNet trained" in result.stderr


def test_a_second_build_builds_nothing(site):
    site.stack()
    assert "Nothing to build" in tool("channel", "build", env=site.variables).stdout


@pytest.mark.parametrize("source", [slow("wheel"), "git"])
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


def test_the_conda_create_line_of_the_readme(site, conda, builder, tmp_path):
    site.stack("3.11")  # none of the other Pythons may be picked in its place
    variables = builder | {"CONDA_ENVS_DIRS": tmp_path / "envs"}
    variables["CONDA_PKGS_DIRS"] = site.state / "pkgs"
    tool("channel", "register", env=variables)
    run(
        conda,
        "create",
        "-n",
        "cntk-py36",
        "-c",
        "ourchannel",
        "cntk-gpu-stack",
        input="y\n",
        env=variables,
    )

    inside = [conda, "run", "-n", "cntk-py36", "cntk-env", "check", "--json"]
    result = run(*inside, env=variables | {"PATH": "/usr/bin:/bin"})
    assert json.loads(result.stdout)["status"] == "ok"  # the first check's words are not in it
    assert "No GPU is in use" in result.stderr
    listing = run(conda, "cntk", "list", env=variables).stdout
    assert "CNTK 2.7 (Python 3.6, GPU)" in listing


@pytest.mark.parametrize(("extra", "python"), [([], "3.6"), (["python=2.7"], "2.7")])
def test_micromamba_takes_the_same_line(site, builder, extra, python):
    site.stack()
    tool("channel", "register", env=builder)
    line = ["create", "-n", "cntk-py36", "-c", "ourchannel", "cntk-gpu-stack", *extra]
    plan = json.loads(run(site.micromamba, *line, "--dry-run", "--json", env=builder).stdout)
    versions = {package["name"]: package["version"] for package in plan["actions"]["LINK"]}
    assert versions["python"].startswith(python)
    assert versions["cntk-cudnn"] == "7.3.1"


@pytest.mark.parametrize("tag", [slow("py27"), slow("py35"), "py36"])
def test_conda_env_create_on_each_yml(site, conda, builder, tag, tmp_path):
    variables = builder | {"CONDA_PKGS_DIRS": site.state / "pkgs"}
    tool("channel", "register", env=variables)
    yml = ROOT / f"envs/conda-linux-cntk-{tag}-environment.yml"
    run(conda, "env", "create", "-f", yml, "-p", tmp_path / "env", env=variables)
    python = tmp_path / "env/bin/python"
    run(python, "-c", "import pandas, sklearn.svm, PIL.Image, h5py, cntk", env={})

    settings = write(tmp_path / "scratch/user/.keras/keras.json", '{"backend": "tensorflow"}')
    run(python, ROOT / "recipes/cntk-keras/test_model.py", env=builder)
    assert settings.read_text() == '{"backend": "tensorflow"}'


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


@pytest.fixture
def lacking(site, tmp_path, user):
    """A state folder whose channel lacks one quick package."""
    site.stack()
    state = tmp_path / "state"
    state.mkdir()
    run("cp", "-al", site.state / "channel", site.state / "cntk-env.json", state)
    for shared in ("toolchain", "pkgs"):
        (state / shared).symlink_to(site.state / shared)
    for package in state.glob("channel/noarch/cntk-activate-*"):
        package.unlink()
    return user | {"CNTK_ENV_HOME": state}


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
