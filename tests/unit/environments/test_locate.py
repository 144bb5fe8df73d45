"""Which environment a command means."""

import os
from pathlib import Path

import pytest
from made_up import conda_environment, virtual_environment
from support import TOOL, tool, write

from cntk_env import cli, environments
from cntk_env.environments import locate, registry
from cntk_env.errors import UsageError
from cntk_env.state.home import Home


def activate(monkeypatch, *prefixes):
    for prefix in prefixes:
        name = "VIRTUAL_ENV" if (prefix / "pyvenv.cfg").exists() else "CONDA_PREFIX"
        monkeypatch.setenv(name, str(prefix))
        monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_active_environments_the_later_is_removed(monkeypatch, order):
    first, second = [conda_environment("conda"), virtual_environment("venv")][::order]
    activate(monkeypatch, first, second)
    assert cli.main(["remove"]) == 0
    assert (first.exists(), second.exists()) == (True, False)


def test_inside_run_the_environment_that_was_named_is_the_active_one(monkeypatch):
    outer, inner = virtual_environment("venv"), conda_environment("conda")
    activate(monkeypatch, outer)
    tool("run", "-p", inner, "--", TOOL, "remove")
    assert (outer.exists(), inner.exists()) == (True, False)


def test_only_remove_does_not_look_past_an_active_environment_without_cntk(monkeypatch):
    ours, theirs = conda_environment("conda"), write(Path("plain/pyvenv.cfg").absolute()).parent
    activate(monkeypatch, ours, theirs)
    assert locate.find(None, None).prefix == ours
    assert cli.main(["remove"]) == 1
    assert (ours / "bin/python").exists()


def test_with_none_active_the_only_one_is_meant_and_two_are_a_usage_error():
    first = conda_environment(Home.locate() / "envs/first")
    assert locate.find(None, None).prefix == first
    second = conda_environment("elsewhere/envs/second")
    registry.set_registered(second, True)
    assert locate.find("second", None).prefix == second
    with pytest.raises(UsageError, match="no environment is active"):
        locate.find(None, None)


def test_a_virtual_environment_is_listed_until_it_is_removed(capsys):
    prefix = virtual_environment("venv")
    with Home.locate().locked() as home:
        registry.add_venv(home, prefix)
    assert [environment.prefix for environment in locate.everything(home)] == [prefix]
    assert environments.at(prefix).remove() == []
    assert locate.everything(home) == []
