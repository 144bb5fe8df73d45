"""The variables of a command that runs inside an environment."""

import pytest
from made_up import conda_environment, virtual_environment
from support import tool, write

from cntk_env import environments
from cntk_env.system import host


def inside(prefix):
    outcome = environments.at(prefix).run_inside(host.LIST_VARIABLES, 60, {})
    assert outcome.status == 0, outcome.stderr
    return dict(entry.split("=", 1) for entry in outcome.stdout.split("\0") if entry)


def test_hooks_run_in_order_and_print_nothing_into_the_output():
    prefix = conda_environment("envs/it's $(mine)")
    write(prefix / "etc/conda/activate.d/a.sh", "echo noise; export ORDER=a")
    write(prefix / "etc/conda/activate.d/b.sh", 'export ORDER="$ORDER b"')
    variables = inside(prefix)
    assert (variables["ORDER"], variables["CONDA_DEFAULT_ENV"]) == ("a b", "it's $(mine)")
    assert variables["PATH"].startswith(f"{prefix}/bin:")
    assert not [name for name in variables if "noise" in name]


def test_stored_variables_are_applied_as_conda_applies_them():
    prefix = conda_environment("env")
    write(prefix / "etc/conda/env_vars.d/a.json", '{"FIRST": "a", "SECOND": "a", "GONE": "a"}')
    write(prefix / "etc/conda/env_vars.d/b.json", '{"SECOND": "b", "THIRD": "b"}')
    write(prefix / "conda-meta/state", '{"env_vars": {"THIRD": "state", "GONE": "***unset***"}}')
    variables = inside(prefix)
    found = [variables.get(name) for name in ("FIRST", "SECOND", "THIRD", "GONE")]
    assert found == ["a", "b", "state", None]


@pytest.mark.parametrize("text", ["{", "[]", '{"env_vars": 3}'])
def test_a_corrupt_state_file_is_named(text):
    state = write(conda_environment("env") / "conda-meta/state", text)
    assert str(state) in tool("run", "-p", "env", "--", "true", status=1).stderr


def test_a_virtual_environment_gets_none_of_an_active_cntks_folders(monkeypatch):
    for name, theirs in (
        ("LD_LIBRARY_PATH", "/other/lib/cntk/lib"),
        ("PYTHONPATH", "/other/python"),
    ):
        monkeypatch.setenv(f"_CNTK_ENV_{name}", f"{theirs}:")
        monkeypatch.setenv(name, theirs)
    monkeypatch.setenv("LD_LIBRARY_PATH", "/other/lib/cntk/lib:/mine")
    variables = inside(virtual_environment("venv"))
    assert (variables["LD_LIBRARY_PATH"], variables.get("PYTHONPATH")) == ("/mine", None)
