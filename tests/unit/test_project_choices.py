"""The release, device and Python that a project's lines lead to."""

from dataclasses import astuple
from datetime import date
from pathlib import Path

import pytest
from support import tool

from cntk_env.errors import CntkEnvError
from cntk_env.projects import choices, imports, reading

WHEELS = "https://cntk.ai/PythonWheel"


def choose(*lines, python=None, given=(None, None, None)):
    wishes = [reading.pip_wish(Path("r.txt"), line, "plain") for line in lines]
    wishes += [reading.Wish("python", "conda", "python", python)] if python else []
    project = reading.Project(Path("r.txt"), wishes=wishes)
    return astuple(choices.choose(project, choices.Choices(*given)))


@pytest.mark.parametrize(
    ("line", "python", "chosen"),
    [
        ("cntk", None, (None, "cpu", None)),
        ("CNTK_gpu==2.7.post2", "3.6.0.*", ("2.7", None, "3.6")),
        ("cntk>=2.1,<2.7", ">=3.5", ("2.6", "cpu", "3.6")),
        ("cntk==2.5", "3.4.*", ("2.5.1", "cpu", "3.5")),
        ("cntk==2.6", "3.11.*", ("2.6", "cpu", "3.6")),
        ("cntk~=2.7", "==3.10.4", ("2.7", "cpu", "3.10")),
        (f"{WHEELS}/GPU/cntk-2.0.beta11.0-cp35-cp35m-win_amd64.whl", None, ("2.5.1", None, "3.5")),
        (
            f"{WHEELS}/GPU-1bit-SGD/cntk-2.0rc2-cp27-cp27mu-linux_x86_64.whl",
            None,
            ("2.5.1", None, "2.7"),
        ),
        (r"C:\wheels\cntk_gpu-2.6-cp36-cp36m-win_amd64.whl", None, ("2.6", None, "3.6")),
    ],
)
def test_they_are_read_from_the_pins(line, python, chosen):
    assert choose(line, python=python) == chosen


def test_markers_count():
    lines = ['cntk==2.6; sys_platform == "win32"', 'cntk==2.7; sys_platform == "linux"']
    assert choose(*lines)[0] == choose(*reversed(lines))[0] == "2.7"


def test_the_command_line_comes_first():
    assert choose("flask", given=("2.6", None, None)) == ("2.6", None, None)
    assert choose("cntk==2.1", given=(None, None, "3.13")) == ("2.7", "cpu", "3.13")


@pytest.mark.parametrize("lines", [["cntk==3.0"], ["cntk==2.6", "cntk-gpu==2.7"]])
def test_a_release_that_never_was_is_refused(lines):
    with pytest.raises(CntkEnvError, match="no release of CNTK meets"):
        choose(*lines)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("r.txt", "flask\n", "names no CNTK"),
        ("r.txt", "cntk\n" * 300_000, "at most 1 MiB"),
        ("e.yml", "dependencies: [cntk", "is not valid YAML"),
        ("e.yml", "- cntk", "no conda environment file"),
    ],
    ids=["no CNTK", "too large", "no YAML", "no environment"],
)
def test_a_bad_file_is_refused_before_anything_is_installed(user, name, text, words):
    Path(name).write_text(text)
    assert words in tool("create", "--from", name, status=1).stderr
    assert not Path(user["CNTK_ENV_HOME"]).exists()


@pytest.mark.parametrize(
    ("code", "day", "release"),
    [
        ("C.convolution(w, x,\n groups=2)", date(2018, 3, 1), "2.5.1"),
        ("C.depth_to_space(x, 2)", date(2018, 3, 1), "2.5.1"),
        ("C.convolution(w, x, groups=1)", date(2018, 3, 1), None),
        ("Convolution2D(3, 8, groups=n)", date(2019, 1, 1), None),
    ],
)
def test_the_release_is_that_of_its_time_where_that_matters(code, day, release):
    project = reading.Project(Path("old"), wishes=[reading.Wish("cntk", "plain", "cntk")], day=day)
    project.survey.code = imports.scan(code + "\n")
    assert choices.choose(project, choices.Choices(None, None, None)).release == release
