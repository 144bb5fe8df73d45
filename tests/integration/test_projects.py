"""`create --from`, with files as old projects have them."""

import json
import re

import pytest
from doctoring import ask
from support import run, tool

from cntk_env.projects import reading
from cntk_env.state.home import Home

REQUIREMENTS = """# trained in 2018
https://cntk.ai/PythonWheel/CPU-Only/cntk-2.7.post1-cp36-cp36m-win_amd64.whl
numpy==1.14.2  # as it was
pywin32==223
-r "more/base.txt"
"""
# In the form of Microsoft's own, which name no CNTK.
YML = """name: cntk-py36
channels: !!python/tuple
- defaults
dependencies:
- numpy=1.11.2=py36_0
- pandas=0.19.1=np111py36_0
- python=3.6.0=0
- vs2015_runtime=14.0.25420=0
- toolz
- pip:
  - -r more/base.txt
variables:
  DATA: $(not run)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "my project/more").mkdir(parents=True)
    (tmp_path / "my project/more/base.txt").write_text("easydict==1.9\n")

    def write(name, text, encoding="utf-8", newline="\n"):
        (tmp_path / "my project" / name).write_text(text, encoding, newline=newline)
        return tmp_path / "my project" / name

    return write


@pytest.mark.parametrize(("name", "text"), [("r.txt", REQUIREMENTS), ("environment.yml", YML)])
def test_a_file_as_windows_saves_it_reads_as_a_clean_one(site, project, name, text):
    forms = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
    clean, *others = (reading.read(Home(site.state), project(name, text, *form)) for form in forms)
    assert others == [clean, clean]
    assert {"numpy", "easydict"} < {wish.name for wish in clean.wishes}


def test_requirements_make_an_environment_that_pip_leaves_alone(builder, project, tmp_path):
    prefix = tmp_path / "new"
    made = tool(
        "create", "--from", project("r.txt", REQUIREMENTS, "utf-16"), "-p", prefix, env=builder
    )
    for words in (
        "left out numpy==1.14.2: our stack",
        "pywin32==223: it is only for Windows",
        "CNTK 2.7 (Python 3.6, CPU)",
        "FeedForwardNet trained",
    ):
        assert words in made.stdout
    run(prefix / "bin/python", "-c", "import easydict")
    pip = run(prefix / "bin/pip", "install", "--no-index", "cntk==2.7", "cntk-gpu==2.7")
    assert "Installing" not in pip.stdout
    assert ask(prefix).problems == {}


def test_a_yml_gets_the_nearest_versions_that_fit(builder, project, tmp_path):
    prefix = tmp_path / "new"
    made = tool("create", "--cpu", "--from", project("e.yml", YML), "-p", prefix, env=builder)
    assert "took pandas 0.25.3 for pandas=0.19.1=np111py36_0" in made.stdout
    code = "import os, easydict, toolz, pandas; print(os.environ['DATA'], pandas.__version__)"
    assert tool("run", "-p", prefix, "--", "python", "-c", code).stdout == "$(not run) 0.25.3\n"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("r.txt", "pandas==0.20.3  # for CNTK\n", "names no CNTK"),
        ("r.txt", "cntk==2.7\n-r gone.txt\n", "gone.txt"),
        ("r.txt", "cntk==2.7\n-r r.txt\n", "recursively references itself"),
        (
            "r.txt",
            "cntk==2.7\neasydict==999\n",
            "cannot be met, so nothing was made(?s:.*)easydict==999",
        ),
        (
            "e.yml",
            "dependencies: [pandas=999, {pip: [cntk]}]",
            "could not meet the pins(?s:.*)pandas",
        ),
    ],
)
def test_a_file_that_cannot_be_met_leaves_nothing(builder, project, tmp_path, name, text, words):
    command = ["create", "--from", project(name, text), "-p", tmp_path / "new"]
    assert re.search(words, tool(*command, env=builder, status=1).stderr)
    assert not (tmp_path / "new").exists()
    assert str(tmp_path) not in tool("list", env=builder).stdout + tool("kernel", "list").stdout


@pytest.mark.slow
def test_a_release_that_we_lack_goes_into_a_virtual_environment(builder, project, tmp_path):
    text = "cntk==2.3.1\neasydict\n"
    made = tool("create", "--from", project("r.txt", text), "--venv", tmp_path / "new", env=builder)
    assert "We have no CNTK 2.3.1, and take the nearest, 2.5.1." in made.stderr
    listed = json.loads(run(tmp_path / "new/bin/pip", "list", "--format", "json").stdout)
    assert {"easydict", "cntk-gpu"} < {each["name"] for each in listed}


def test_a_wrong_hash_is_refused(builder, project, tmp_path):
    file = project("r.txt", f"cntk==2.7\neasydict==1.9 --hash=sha256:{'0' * 64}\n")
    refused = tool("create", "--from", file, "-p", tmp_path / "new", env=builder, status=1)
    assert "0" * 64 in refused.stderr
    assert not (tmp_path / "new").exists()


def test_no_package_comes_from_another_source_than_the_file_names(builder, project, tmp_path):
    text = "dependencies:\n- private::toolz\n- pip:\n  - cntk\n  - easydict @ file:///gone/work\n"
    made = tool("create", "--from", project("e.yml", text), "-p", tmp_path / "new", env=builder)
    for name, why in [("toolz", "no channel but conda-forge"), ("easydict", "its file is gone")]:
        assert re.search(f"left out .*{name}.*{why}", made.stdout)
        run(tmp_path / "new/bin/python", "-c", f"import {name}", status=1)
