"""The tool, on Windows."""

import json
import re

import pytest
from support import ROOT, write

pytestmark = pytest.mark.slow


def test_run_activates_and_passes_arguments_and_the_status_on(wine, base, stack):
    words = ["a&echo b", "%PATH%", 'say "é"', "^!", "", "end\\"]
    code = "import cntk_check, json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)"
    command = ["run", "-p", stack(), "--", "python", "-c", code, *words]
    assert json.loads(wine.tool(base, *command, status=7).stdout) == words


def test_a_printed_command_can_be_pasted(wine, base):
    words = ["C:\\R&D (1)\\", "a b", "x=y"]
    code = "import sys; from cntk_env.system import host; print(host.quote(*sys.argv[1:]))"
    python = base / "Library/lib/cntk-env/python.exe"
    echo = [python, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words]
    assert json.loads(wine.batch(wine.run(python, "-c", code, *echo).stdout).stdout) == words


@pytest.mark.parametrize("value", [r"C:\R&D (1);C:\a^b", r'C:\bin;"C:\R&D (1)";C:\a^b'])
def test_a_printed_assignment_can_be_pasted(wine, base, value):
    code = "import sys; from cntk_env.system import host; print(host.export('MINE', sys.argv[1]))"
    line = wine.run(base / "Library/lib/cntk-env/python.exe", "-c", code, value).stdout
    assert wine.batch(line.strip(), "set MINE").stdout.strip() == f"MINE={value}"


@pytest.mark.parametrize("python", ["3.5", "2.7"])
def test_create_full_list_and_remove(wine, base, python):
    name = f"full-{python}"
    create = ["create", "--full", "--python", python, "-n", name]
    assert "notebook" in wine.tool(base, *create, env={"PIP_NO_INDEX": "1"}, status=1).stderr
    wine.tool(base, *create)  # completes it
    prefix = wine.drive / "mamba/envs" / name
    imports = "import keras, matplotlib, notebook, pandas, PIL.Image, requests, sklearn.svm"
    assert wine.python(prefix, "-c", imports + "; print(int(keras.backend.backend() == 'cntk'))")
    assert re.search(rf"{name} +CNTK 2.7 \(Python {python}, CPU", wine.tool(base, "list").stdout)
    assert name in wine.tool(base, "kernel", "list").stdout

    mine = write(prefix / "thesis.txt")
    wine.tool(prefix, "remove", "-n", name)
    assert list(prefix.rglob("*")) == [mine]
    assert name not in wine.tool(base, "kernel", "list").stdout


def test_conda_makes_the_ymls_environment_and_has_the_plugin(wine, base):
    conda, prefix = wine.drive / "conda", wine.drive / "from-yml"
    packages = ["-c", "ourchannel", "-c", "conda-forge", "conda", "python=3.13", "conda-cntk"]
    wine.run(wine.variables["MAMBA_EXE"], "create", "-y", "-p", conda, *packages)
    yml = write(
        wine.drive / "e.yml", (ROOT / "envs/conda-windows-cntk-py36-environment.yml").read_text()
    )
    wine.run(conda / "python.exe", "-m", "conda", "env", "create", "-p", prefix, "-f", yml)
    assert wine.python(prefix, "-c", "import keras, matplotlib, notebook, pandas; print(1)")
    printed = wine.run(conda / "python.exe", "-m", "conda", "cntk", "check", "-p", prefix).stdout
    assert "FeedForwardNet trained on the CPU" in printed


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("create --python 3.11", 2, "not built for Python 3.11 on Windows"),
        ("create -p a;b", 1, "semicolon"),
        ("create --venv here", 1, "needs Linux or WSL2"),
        ("channel build --platform linux-64", 1, "needs Linux or WSL2"),
        ("wheels", 1, "needs Linux or WSL2"),
    ],
)
def test_a_clear_error(wine, base, arguments, status, words):
    assert words in wine.tool(base, *arguments.split(), status=status).stderr
