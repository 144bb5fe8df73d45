"""What the last release stored, made by that release itself, and then used by this one."""

import re
import sys
from pathlib import Path

import kernel_clients
import pytest
from doctoring import ask
from support import last_release, run, tool

from cntk_env.environments import jupyter

TRAINED = "FeedForwardNet trained"
DUE = {"packages.upgrade": "warn"}


def packages(state):
    return sorted(path.name for path in state.glob("channel/*/*.conda"))


@pytest.mark.slow
def test_its_state_channel_name_environments_record_and_kernel_are_used(site, user, tmp_path):
    state, source = Path(user["CNTK_ENV_HOME"]), last_release(tmp_path / "old")
    prefix, venv = state / "envs/cntk-py36", tmp_path / "venv"

    def old_tool(*arguments):
        return run(sys.executable, "-m", "cntk_env", *arguments, cwd=source, env=user)

    activate = ["bash", "-c", old_tool("create", "--cpu").stdout.splitlines()[-1]]
    # A check that outlasts the prompt is reported by a later activation.
    assert any(TRAINED in run(*activate, env=user).stderr for _ in range(100))
    old_tool("create", "--cpu", "--python", "3.11", "--venv", venv)
    old_tool("channel", "register")
    (kernel,), old_packages = jupyter.of(prefix), packages(state)

    assert {str(prefix), str(venv)} == set(re.findall(r"(?m)  (/.*)", tool("list").stdout))
    kernel_clients.assert_starts_activated(kernel.folder, prefix, kernel_clients.as_jupyter, user)
    report = ask(prefix)
    assert report.problems == DUE | {"jupyter.kernel": "warn", "channel.name": "warn"}, report
    assert "passed on the CPU" in report["activation.record"]
    (prefix / "lib/cntk/deps/libzip.so.4").unlink()
    for each in (prefix, venv):
        tool("doctor", "-p", each, "--fix", "--yes")
        assert ask(each).problems == DUE
        folder = jupyter.of(each)[0].folder
        kernel_clients.assert_starts_activated(folder, each, kernel_clients.as_vs_code, user)
    assert run(*activate, env=user).stderr == ""  # the record still counts
    assert packages(state) == old_packages

    # Its extension takes no numpy 2, whatever pip has been told.
    run(venv / "bin/pip", "install", "numpy>=2")
    report = ask(venv)
    assert report.problems == DUE | {"packages.numpy": "fail"}
    assert ask(venv, after=report.checks["packages.numpy"]["fix"]).problems == DUE

    line = ["create", "-y", "-r", tmp_path / "mamba", "-c", "ourchannel", "cntk-cpu-stack", "-p"]
    run(site.micromamba, *line, tmp_path / "old builds")
    assert TRAINED in tool("check", "-p", tmp_path / "old builds").stdout

    # Once this release has built, the environment's own, older tool cannot outbid it.
    assert TRAINED in tool("create", "--cpu", "-n", "new").stdout
    assert set(old_packages) < set(packages(state))
    run(prefix / "bin/cntk-env", "create", "--cpu", "-p", tmp_path / "by-the-old-tool", env=user)
    (record,) = tmp_path.glob("by-the-old-tool/conda-meta/cntk-env-0*.json")
    assert record.name == next(state.glob("envs/new/conda-meta/cntk-env-0*.json")).name
    for each in (prefix, venv):
        tool("remove", "-p", each)
        assert not each.exists()
