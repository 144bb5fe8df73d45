"""Upgrading, cleaning, and taking packages from a colleague."""

import functools
import http.server
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import kernel_clients
import pytest
from doctoring import ask, cured
from support import TOOL, last_release, run, tool

from cntk_env.environments import jupyter
from cntk_env.system import files

TRAINED = "FeedForwardNet trained"


def megabytes(folder):
    return int(run("du", "-sm", folder).stdout.split()[0])


def killed_when(condition, *arguments, env):
    """Ends the command and all that it has started."""
    env = {name: str(value) for name, value in env.items()}
    child = subprocess.Popen([TOOL, *arguments], env=env, start_new_session=True)
    while not condition():
        assert child.poll() is None
        time.sleep(0.005)
    os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def copies(prefix):
    return [mark.parent for mark in prefix.parent.glob(".*/.cntk-env-draft")]


def test_an_upgrade_that_is_killed_or_fails_changes_nothing(site, builder, tmp_path):
    """An environment that lacks a package is as due for one as an old environment is."""
    prefix = tmp_path / "envs/mine"
    site.install(prefix, "cntk-cpu-stack=2.7", "python=3.6", "toolz")
    (prefix / "notes.txt").write_text("mine")
    for record in prefix.glob("conda-meta/cntk-[ao]*.json"):
        record.unlink()
    listing = ["find", prefix, "-type", "f", "-printf", "%p %i %s %T@\n"]
    before, upgrade = run(*listing).stdout, ["upgrade", "-p", prefix]

    for path in ("bin", "conda-meta/cntk-[ao]*.json"):
        killed_when(lambda: any(any(x.glob(path)) for x in copies(prefix)), *upgrade, env=builder)  # noqa: B023
        assert run(*listing).stdout == before
        assert tool("list", env=builder).stdout.count(str(tmp_path)) <= 1
    failing = tool(*upgrade, env=builder | {"CNTK_ENV_TIMEOUT": "0.01"}, status=1)
    assert "was left as it was, since the upgraded copy does not train" in failing.stderr
    assert run(*listing).stdout == before

    assert TRAINED in tool(*upgrade, env=builder).stdout
    assert [*prefix.parent.iterdir()] == [prefix]
    assert (prefix / "notes.txt").read_text() == "mine"
    run(prefix / "bin/python", "-c", "import toolz")
    assert not run("grep", "-rlF", f"{prefix.parent}/.", prefix, status=1).stdout
    assert ask(prefix).problems == {}
    assert "is up to date" in tool(*upgrade, env=builder).stderr


@pytest.mark.slow
def test_full_is_added_to_an_environment_that_exists(site, builder, full, tmp_path):
    prefix = tmp_path / "mine"
    site.install(prefix, "cntk-cpu-stack=2.7", "python=3.6")
    create = ["create", "--full", "-p", prefix]
    assert "give no other option" in tool(*create, "--gpu", env=builder, status=2).stderr
    assert TRAINED in tool(*create, env=builder).stdout
    assert run(prefix / "bin/jupyter-notebook", "--version").stdout == "6.3.0\n"


@pytest.mark.slow
def test_the_last_releases_environments_upgrade(site, user, tmp_path):
    source, venv = last_release(tmp_path / "old"), tmp_path / "venv"
    prefix = Path(user["CNTK_ENV_HOME"], "envs/cntk-py36")
    for more in ([], ["--python", "3.11", "--venv", venv]):
        run(sys.executable, "-m", "cntk_env", "create", "--cpu", *more, cwd=source, env=user)
    conda = prefix.parent.parent / "toolchain/bin/conda"
    run(conda, "install", "-y", "-p", prefix, "pandas")
    run(venv / "bin/pip", "install", "pandas<2.2", "numpy<2")
    tool("channel", "use", site.state)
    for each in (prefix, venv):
        report = ask(each)
        assert report.problems["packages.upgrade"] == "warn"
        assert TRAINED in run("bash", "-c", report.checks["packages.upgrade"]["fix"]).stdout
        assert ask(each).problems == {}
        run(each / "bin/python", "-c", "import pandas, cntk._guards")
        folder = jupyter.of(each)[0].folder
        kernel_clients.assert_starts_activated(folder, each, kernel_clients.as_vs_code, user)
    run(conda, "install", "-y", "-p", prefix, "toolz")
    assert "old builds that no environment uses" in tool("clean").stdout
    assert not list(prefix.parent.parent.glob("channel/*/cntk-env-0.1.0-*"))
    for each in (prefix, venv):
        tool("remove", "-p", each)
        assert not each.exists()


def test_a_colleague_builds_nothing_and_can_clean_up(site, user, tmp_path):
    state, prefix = Path(user["CNTK_ENV_HOME"]), tmp_path / "mine"
    assert site.channel in tool("channel", "use", site.state).stdout
    made = tool("create", "--cpu", "-p", prefix)
    assert TRAINED in made.stdout
    assert "Building" not in made.stderr

    before, promised = megabytes(state), tool("clean", "--dry-run").stdout
    assert megabytes(state) == before
    assert tool("clean").stdout == promised.replace("Would free", "Freed")
    assert megabytes(state) < min(1000, before / 2)
    (prefix / "lib/cntk/deps/libzip.so.4").unlink()
    cured(prefix, "packages.files", "fail", "libzip")


@pytest.fixture
def served(site, tmp_path):
    """A web server with a copy of the site's packages."""
    (tmp_path / "served").mkdir()
    with files.lock(site.state / "lock", "Waiting for the other worker"):
        run("cp", "-al", site.state / "channel", tmp_path / "served")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/channel"
        server.shutdown()


def test_a_package_that_differs_from_its_hash_is_not_taken(served, user, tmp_path):
    env = user | {"no_proxy": "127.0.0.1"}
    assert "cannot read" in tool("channel", "use", served + "/no", env=env, status=1).stderr
    tool("channel", "use", served, env=env)
    for package in tmp_path.glob("served/channel/*/cntk-opencv-*.conda"):
        package.unlink()
        package.write_text("something else")
    assert "does not have the sha256" in tool("create", "--cpu", env=env, status=1).stderr
    assert not list(Path(user["CNTK_ENV_HOME"]).glob("channel/*/cntk-opencv-*"))
    assert list(Path(user["CNTK_ENV_HOME"]).glob("channel/*/cntk-*.conda"))
