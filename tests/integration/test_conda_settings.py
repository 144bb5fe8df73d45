"""The channel's name, and builds beside whatever a user has told conda."""

import json
import shutil
from pathlib import Path

import pytest
from doctoring import ask, cured
from support import NEWEST, ROOT, run, slow, tool, write

HOSTILE = """\
channels: [absent-channel]
channel_priority: strict
subdir: osx-arm64
pinned_packages: [python=2.7, patchelf<0]
create_default_packages: [absent-package]
disallowed_packages: [python]
bld_path: /proc/absent
conda_build: {root-dir: /proc/absent, pkg_format: 1}
anaconda_upload: true
"""
ENDING_BUILD = """\
import conda_patches
from conda_build import config, utils
conda_patches.share_the_cache()
with conda_patches.cache_lock():
    config.Config(croot="croot").clean()
    try:
        utils.get_conda_operation_locks()[0].acquire(timeout=0)
        print("free")
    except TimeoutError:
        print("held")
"""
SECOND_TO_MAKE_THE_FOLDER = """\
import os, conda_patches
from conda_build import utils
utils._lock_folders = (os.path.abspath("shared"), os.path.abspath("own"))
conda_patches.share_the_cache()
is_folder = os.path.isdir
def look_then_be_overtaken(path):
    answer = is_folder(path)
    os.path.isdir = is_folder
    os.makedirs("shared", exist_ok=True)
    return answer
os.path.isdir = look_then_be_overtaken
print(os.path.dirname(utils.get_lock("cache").lock_file))
"""


def plan(client, *arguments, env):
    command = [client, "create", "-n", "new", "--dry-run", "--json", *arguments]
    linked = json.loads(run(*command, env=env).stdout)["actions"]["LINK"]
    return {package["name"]: package["version"] for package in linked}


@pytest.mark.parametrize("client", ["mamba", "micromamba"])
def test_the_conda_line_takes_python_3_6_unless_another_is_named(site, builder, client):
    site.build(), site.stack(NEWEST)
    tool("channel", "register", env=builder)
    program = site.tools / "bin" / client
    versions = plan(program, "-c", "ourchannel", "cntk-gpu-stack", env=builder)
    assert (versions["python"][:3], versions["cntk-cudnn"]) == ("3.6", "7.3.1")
    assert plan(program, "-c", "ourchannel", "cntk-cpu-stack", env=builder)["python"][:3] == "3.6"
    named = plan(program, "-c", "ourchannel", "cntk-cpu-stack", f"python={NEWEST}", env=builder)
    assert named["python"].startswith(NEWEST)


def test_a_build_heeds_none_of_the_users_other_settings(lacking):
    home = Path(lacking["HOME"])
    write(home / ".condarc", HOSTILE)
    write(home / "conda_build_config.yaml", "target_platform: [osx-arm64]")
    tool("channel", "register", env=lacking)
    variables = {"CONDA_SUBDIR": "win-64", "CONDA_CHANNELS": "absent", "CONDA_BLD_PATH": "/proc/x"}
    assert "Built 1 package" in tool("channel", "build", env=lacking | variables).stdout


def test_register_succeeds_only_if_conda_then_knows_the_name(conda, builder):
    env = builder | {"CONDARC": write(Path("team.rc").absolute(), "{}"), "CONDA_EXE": conda}
    tool("channel", "register", env=env)
    shown = run(conda, "config", "--show", "custom_multichannels", "--json", env=env).stdout
    assert "ourchannel" in json.loads(shown)["custom_multichannels"]


@pytest.mark.parametrize("tag", [slow("py27"), slow("py35"), "py36"])
def test_conda_env_create_on_each_yml(site, from_yml, builder, tag, tmp_path):
    python = from_yml(tag) / "bin/python"
    run(python, "-c", "import pandas, sklearn.svm, PIL.Image, h5py, cntk", env={})
    settings = write(tmp_path / "scratch/user/.keras/keras.json", '{"backend": "tensorflow"}')
    run(python, ROOT / "recipes/cntk-keras/test_model.py", env=builder)
    assert settings.read_text() == '{"backend": "tensorflow"}'


@pytest.mark.slow
def test_an_export_from_history_is_created_again(site, conda, builder, tmp_path):
    """The export is the line of docs/channel.md."""
    tool("channel", "register", env=builder)
    first, second = tmp_path / "first", tmp_path / "second"
    run(conda, "create", "-yp", first, "-c", "ourchannel", "cntk-cpu-stack", env=builder)
    export = ["env", "export", "--from-history", "-c", "ourchannel", "-c", "conda-forge"]
    yml = write(tmp_path / "a.yml", run(conda, *export, "-p", first, env=builder).stdout)
    run(conda, "env", "create", "-f", yml, "-p", second, env=builder)
    assert "FeedForwardNet trained" in tool("check", "-p", second).stdout


@pytest.mark.slow
def test_the_state_folder_is_moved_and_then_deleted(site, user, tmp_path):
    site.stack()
    before, after = tmp_path / "before", tmp_path / "after"
    before.mkdir()
    run(
        "cp", "-r", *(site.state / name for name in ("channel", "sources", "cntk-env.json")), before
    )
    env, outside = user | {"CNTK_ENV_HOME": before}, tmp_path / "outside"
    tool("create", "--cpu", env=env), tool("create", "--cpu", "-p", outside, env=env)
    tool("channel", "register", env=env)

    before.rename(after)
    env, inside = user | {"CNTK_ENV_HOME": after}, after / "envs/cntk-py36"
    report = ask(inside, env)
    assert str(before) in report["packages.location"]
    assert str(before) in report["channel.name"]
    tool("doctor", "-p", inside, "--fix", "--yes", env=env)
    assert ask(inside, env).problems == {}
    activate = tool("create", "--cpu", "-n", "new", env=env).stdout.splitlines()[-1]
    run("bash", "-c", f"{activate} && python -c 'import cntk' && pip --version", env=env)

    for name in ("cntk-py36", "new"):
        tool("remove", "-n", name, env=env)
    shutil.rmtree(after)
    assert "Took ourchannel out" in tool("channel", "unregister", env=env).stdout
    (outside / "lib/cntk/deps/libmpi.so.12").unlink()
    cured(outside, "packages.files", "fail", "cntk-openmpi", variables=env)


def as_a_build(site, folder, code):
    env = site.variables | {"PYTHONPATH": ROOT / "cntk_env/workers", "CONDA_PKGS_DIRS": folder}
    python = site.state / "toolchain/bin/python"
    return run(python, "-c", code, env=env, cwd=folder).stdout.splitlines()[-1]


def test_a_build_that_ends_leaves_the_others_lock_in_force(site, tmp_path):
    assert as_a_build(site, tmp_path, ENDING_BUILD) == "held"


def test_builds_that_start_at_once_take_the_same_lock(site, tmp_path):
    assert as_a_build(site, tmp_path, SECOND_TO_MAKE_THE_FOLDER) == str(tmp_path / "shared")
