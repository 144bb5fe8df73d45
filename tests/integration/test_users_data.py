"""Users' arrays, files and threads reach CNTK's C++ as they are. See programs/users_data."""

import os

import pytest
from support import NEWEST, needs_root, program, run, slow

STACKS = [
    ("3.6", "2.7"),
    (NEWEST, "2.7"),
    slow("2.7", "2.7"),
    slow("3.5", "2.5.1"),
    slow("3.6", "2.6"),
]


def passes(prefix, name, variables):
    result = program(prefix, f"users_data/{name}.py", env=variables)
    assert result["count"] > 3
    assert result["failures"] == {}


@pytest.mark.parametrize(("python", "release"), STACKS)
@pytest.mark.parametrize("name", ["layouts", "files", "text", "running", "saving"])
def test_the_cases_pass_with_no_variables(site, user, no_sleep, name, python, release):
    passes(site.stack(python, "cpu", release), name, no_sleep | {"TMPDIR": user["TMPDIR"]})


@pytest.mark.parametrize("name", ["C.UTF-8", "de_DE.UTF-8"])
def test_nothing_depends_on_the_locale(site, user, tmp_path, name):
    if not os.path.exists("/usr/share/i18n/locales/de_DE"):
        needs_root("install locales")
    run("localedef", "-i", name.partition(".")[0], "-f", "UTF-8", tmp_path / name)
    passes(site.stack(), "files", user | {"LOCPATH": tmp_path, "LC_ALL": name})


def test_the_full_set_draws_and_has_what_the_tutorials_call(full, user, tmp_path):
    code = """if True:
        import cntk, pandas, seaborn
        model = cntk.layers.Dense(2, name="scores")(cntk.input_variable(3))
        for name in ("graph.dot", "graph.png"):
            cntk.logging.plot(model, name)
        print(pandas.Series([1, 2]).as_matrix())"""
    assert run(full / "bin/python", "-c", code, env=user).stdout == "[1 2]\n"
    assert "scores" in (tmp_path / "graph.dot").read_text()
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")


def test_wrappers_run_in_the_order_that_they_need(site):
    """A chunk gets its right number before it is read. A fork is refused before all else."""
    found = program(site.stack(), "wrappers.py")
    assert found["cntk.io.UserDeserializer._get_chunk"] == [
        "signals.at_once",
        "user_sources.get_chunk",
        "arrays.get_chunk",
    ]
    assert found["cntk.io.MinibatchSource.restore_from_checkpoint"] == [
        "forks.in_this_process",
        "truncation.restore",
        "user_sources.restore",
    ]
    assert found["_cntk_py.Trainer_save_checkpoint"] == [
        "checkpoints.save",
        "saving.save_checkpoint",
    ]
