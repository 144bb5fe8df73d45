"""What the last release stored, made by that release itself, and then used by this one."""

import re
import sys
from pathlib import Path

import kernel_clients
import pytest
from doctoring import ask
from support import last_release, program, run, tool, write

from cntk_env.environments import jupyter

TRAINED = "FeedForwardNet trained"
OUR_LIBRARIES = {"libcntk-runtime", "libcntk-onednn", "libcntk-team"}
DUE = {"packages.upgrade": "warn"}


def packages(state):
    return {path.name for path in state.glob("channel/*/*.conda")}


def test_it_opens_and_upgrades(site, user, tmp_path):
    state, source = Path(user["CNTK_ENV_HOME"]), last_release(tmp_path / "old")
    prefix, venv = state / "envs/cntk-py36", tmp_path / "venv"

    def old_tool(*arguments):
        return run(sys.executable, "-m", "cntk_env", *arguments, cwd=source, env=user)

    # It builds only those packages whose recipes have changed since.
    old_tool("channel", "use", site.state)
    run("cp", "-al", site.state / "sources", state)
    activate = ["bash", "-c", old_tool("create", "--cpu").stdout.splitlines()[-1]]
    # A check that outlasts the prompt is reported by a later activation.
    assert any(TRAINED in run(*activate, env=user).stderr for _ in range(100))
    old_tool("create", "--cpu", "--python", "3.6", "--venv", venv)
    old_tool("channel", "register")
    run(venv / "bin/pip", "install", "easydict==1.9")
    predicted = program(prefix, "model.py", "save", prefix / "my.model")
    (stored := tmp_path / "stored").mkdir()
    of_the_stored = program(prefix, "stored.py", "save", stored)
    old_packages = packages(state)

    assert {str(prefix), str(venv)} == set(re.findall(r"(?m)  (/.*)", tool("list").stdout))
    report = ask(prefix)
    assert report.problems == DUE, report
    assert "passed on the CPU" in report["activation.record"]
    (prefix / "lib/cntk/deps/libzip.so.4").unlink()
    tool("doctor", "-p", prefix, "--fix", "--yes")
    assert run(*activate, env=user).stderr == ""  # the record still counts
    assert packages(state) == old_packages

    # The upgrade of 0.2 could leave a hidden copy, which may hold the only instance of a file.
    copy = prefix.with_name(".cntk-py36-left")
    run("cp", "-al", prefix, copy)
    write(copy / ".cntk-env-draft", str(prefix.resolve()))
    only_there = write(copy / "results/only.txt", "mine")

    for each in (prefix, venv):
        (kernel,) = jupyter.of(each)
        kernel_clients.assert_starts_activated(kernel.folder, each, kernel_clients.as_vs_code, user)
        report = ask(each)
        assert report.problems == DUE, report
        assert TRAINED in run("bash", "-c", report.checks["packages.upgrade"]["fix"]).stdout
        assert ask(each).problems == {}
        assert program(each, "model.py", "load", prefix / "my.model") == predicted
        assert {path.stem for path in each.glob("lib/cntk/deps/libcntk-*.so")} == OUR_LIBRARIES
        assert not [*each.glob("lib/*/site-packages/cntk/_guards/**/operations.*")]
        assert program(each, "stored.py", "load", stored) == pytest.approx(of_the_stored, abs=1e-5)
        kernel_clients.assert_starts_activated(kernel.folder, each, kernel_clients.as_jupyter, user)
    run(venv / "bin/python", "-c", "import easydict")
    assert [path for path in copy.rglob("[!.]*") if not path.is_dir()] == [only_there]

    run(state / "toolchain/bin/conda", "install", "-y", "-p", prefix, "toolz")
    assert "old builds that no environment uses" in tool("clean").stdout
    assert old_packages - packages(state)
    for each in (prefix, venv):
        tool("remove", "-p", each)
    assert (venv.exists(), [*prefix.iterdir()]) == (False, [prefix / "my.model"])
