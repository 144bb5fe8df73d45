"""What is found in a project's folder, with none of it run."""

import json
import os
import time
from datetime import date

import pytest
from support import run, tool, write

from cntk_env.projects import dating, folder, imports, reading
from cntk_env.state.home import Home
from cntk_env.system import progress

SCRIPT = """import cntk as C, os.path
from PIL import (Image,  # a note
    ImageOps as ops)
from . import sibling
text = "import no_such"
try:
    import cPickle
except ImportError:
    pass
if __name__ == "__main__":
    import cv2; import helpers
"""
NEEDED = ["from PIL import Image", "from PIL import ImageOps", "import cntk", "import cv2"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r")]
)
def test_a_script_gives_its_imports_however_it_was_saved(tmp_path, encoding, newline):
    write(tmp_path / "old/lib/helpers.py").with_name("A.PY").write_text(
        SCRIPT + "# Zoë\n", encoding, newline=newline
    )
    write(tmp_path / "old/venv/pyvenv.cfg").with_name("b.py").write_text("import flask")
    code = folder.survey(tmp_path / "old").code
    assert (sorted(map(str, code.needed)), code.optional) == (NEEDED, {imports.Import("cPickle")})
    assert not code.is_python_2


def test_notebooks_of_both_formats_are_read_and_a_damaged_one_is_named(tmp_path):
    new = {
        "cells": [
            {"cell_type": "code", "source": ["%matplotlib inline\n", "import cntk\n", "print 'a'"]}
        ]
    }
    new["cells"].append({"cell_type": "markdown", "source": "import this_is_prose"})
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": "!ls (\nimport pandas"}]}]}
    for name, text in [("new", json.dumps(new)), ("old", json.dumps(old)), ("cut", "{")]:
        write(tmp_path / f"old/{name}.ipynb", text)
    found = folder.survey(tmp_path / "old")
    assert (found.code.roots, found.code.is_python_2) == ({"cntk", "pandas"}, True)
    assert [note[:22] for note in found.notes] == ["did not read cut.ipynb"]


def test_only_well_known_imports_and_setups_own_list_are_installed(tmp_path):
    write(tmp_path / "old/a.py", "import cntk, sklearn, yaml, our_secret")
    setup = "NEEDS = ['PyYAML==3.12', 'toolz']\nraise SystemExit\nsetup(install_requires=NEEDS)"
    write(tmp_path / "old/setup.py", setup)
    os.utime(tmp_path / "old/a.py", (1.5e9, 1.5e9))
    project = reading.read(Home.locate(), tmp_path / "old")
    assert [x.text for x in project.wishes] == ["PyYAML==3.12", "toolz", "cntk", "scikit-learn"]
    assert project.day == date(2017, 7, 14)


def test_a_repositorys_settings_run_nothing(tmp_path):
    write(tmp_path / "old/a.py")
    git = ["git", "-C", tmp_path / "old", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *words, env=os.environ | {"GIT_COMMITTER_DATE": "2018-03-04T12:00"})
    for setting in ("core.fsmonitor", "core.pager", "gpg.program"):
        run(*git, "config", setting, f"touch {tmp_path}/ran")
    assert dating.last_commit(tmp_path / "old") == date(2018, 3, 4)
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_python_is_told_the_way_on(tmp_path):
    write(tmp_path / "old/App.csproj")
    said = tool("create", "--from", tmp_path / "old", status=1).stderr
    assert "names no CNTK" in said and "model export" in said


def test_a_silent_step_gives_signs_of_life(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.step("Solving"):
        for _ in range(600):
            time.sleep(0.1)
            if said := "still at work" in capsys.readouterr().err:
                break
    assert said
