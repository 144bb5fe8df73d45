"""Bad input: a message that names the cause, and nothing lost."""

import platform
from pathlib import Path

import pytest
from support import ROOT, tool, write

from cntk_env import cli


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("create --python 3.4", 2, "Python 3.4 is not supported; choose from 3.6"),
        ("create --python 3.11 --cntk 2.6", 2, "not built for Python 3.11"),
        ("create --python 3.14t", 2, "Python 3.14t is free-threaded"),
        ("create --cpu -n ../up", 2, "cannot be an environment's name"),
        ("create --cpu -p a:b", 1, "colon"),
        ("create --cpu -p thesis", 1, "already holds files"),
        ("create --cpu --venv thesis", 1, "already holds files"),
        ("create --cpu -p thesis/draft.txt", 1, "not a folder"),
        ("wheels --all --python 3.11 --cntk 2.6", 2, "none of those releases is built for"),
        ("channel build --cntk 1.0", 2, "CNTK 1.0 is not supported"),
        ("channel build --platform osx-64", 2, "osx-64 is not supported"),
        ("channel build --platform win-64 --cntk 2.6", 2, "not built for Python 3.6 on Windows"),
        ("channel build --platform win-64 --build-tools", 2, "for linux-64 only"),
        ("doctor --profile ../x", 2, "choose from build, tensorflow-power"),
        ("doctor --profile build --fix", 2, "does not go with --profile"),
        ("channel register", 1, "run `cntk-env channel build`"),
        ("doctor -p thesis", 1, "is not an environment"),
        ("doctor -n absent", 1, "no environment named absent"),
        ("doctor", 2, "no environment is active"),
        ("check --thorough --device cpu", 2, "--thorough is for a GPU"),
        ("doctor --yes", 2, "go with --fix"),
        ("remove -p thesis", 1, "is not an environment"),
        ("remove", 2, "name the one to remove"),
        ("run", 2, "give a command"),
    ],
)
def test_a_clear_error(arguments, status, words):
    draft = write(Path("thesis/draft.txt"), "years of work")
    assert words in tool(*arguments.split(), status=status).stderr
    assert list(Path("thesis").rglob("*")) == [draft]
    assert draft.read_text() == "years of work"


def test_an_environment_of_someone_elses_is_not_removed():
    record = write(Path("theirs/conda-meta/python-3.6.15-0.json"), "{}")
    assert "not an environment of cntk-env's" in tool("remove", "-p", "theirs", status=1).stderr
    assert record.exists()


def test_a_state_folder_of_someone_elses_is_not_used(user):
    theirs = write(Path(user["CNTK_ENV_HOME"], "work/notes.txt"))
    assert "was not made by cntk-env" in tool("channel", "build", status=1).stderr
    assert theirs.exists()


def test_a_state_folder_of_a_later_format_is_not_used(user):
    write(Path(user["CNTK_ENV_HOME"], "cntk-env.json"), '{"format": 99}')
    assert "upgrade cntk-env" in tool("channel", "build", status=1).stderr


@pytest.mark.parametrize("machine", ["ppc64le", "aarch64"])
def test_other_processors_are_told_at_once(machine, monkeypatch, capsys):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert cli.main(["create"]) == 1
    assert f"no binaries for Linux on {machine}" in capsys.readouterr().err


def test_the_committed_ymls_are_current_and_a_users_yml_is_kept():
    tool("envs", "--check", cwd=ROOT)
    assert "out of date" in tool("envs", "--check", status=1).stderr
    mine = write(Path("envs/conda-linux-cntk-py36-environment.yml"), "name: mine")
    assert "not written by cntk-env" in tool("envs", status=1).stderr
    assert mine.read_text() == "name: mine"
