"""`create --from`, with files as old projects have them."""

import json
import os
import re
import signal
import subprocess

import kernel_clients
import pytest
from doctoring import ask
from support import NEWEST, TOOL, program, run, slow, tool, write

from cntk_env.environments import jupyter
from cntk_env.projects import reading
from cntk_env.state.home import Home

REQUIREMENTS = """# trained in 2018
https://cntk.ai/PythonWheel/CPU-Only/cntk-2.7.post1-cp36-cp36m-win_amd64.whl
numpy==1.11.2  # as it was
scipy==1.1.0
./Pillow-5.0.0-cp35-cp35m-win_amd64.whl
cntkx==0.1.13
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
  - -r "more/base.txt"  # a note
variables:
  DATA: $(not run)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "my project/more").mkdir(parents=True)
    (tmp_path / "my project/more/base.txt").write_text("easydict==1.9\n")

    def save(name, text, encoding="utf-8", newline="\n"):
        (tmp_path / "my project" / name).write_text(text, encoding, newline=newline)
        return tmp_path / "my project" / name

    return save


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
        "took numpy 1.19.5 for numpy==1.11.2",
        "took Pillow==5.0.0 from PyPI",
        "pywin32==223: it is only for Windows",
        "CNTK 2.7 (Python 3.6, CPU)",
        "FeedForwardNet trained",
    ):
        assert words in made.stdout
    code = "import easydict, PIL, scipy.misc; print(PIL.__version__, scipy.__version__)"
    assert run(prefix / "bin/python", "-c", code).stdout == "5.0.0 1.1.0\n"
    run(prefix / "bin/pip", "show", "cntkx")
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
    ],
)
def test_a_file_that_cannot_be_read_leaves_nothing(builder, project, tmp_path, name, text, words):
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
    assert "0" * 64 in refused.stdout
    run(tmp_path / "new/bin/python", "-c", "import easydict", status=1)


def test_no_package_comes_from_another_source_than_the_file_names(builder, project, tmp_path):
    text = "dependencies:\n- private::toolz\n- pip:\n  - cntk\n  - easydict @ file:///gone/work\n"
    made = tool("create", "--from", project("e.yml", text), "-p", tmp_path / "new", env=builder)
    for name, why in [("toolz", "no channel but conda-forge"), ("easydict", "its file is gone")]:
        assert re.search(f"left out .*{name}.*{why}", made.stdout)
        run(tmp_path / "new/bin/python", "-c", f"import {name}", status=1)


SCRIPT = """
import cntk, cv2, numpy, yaml
from scipy.misc import imresize
from helpers import SIDE
cntk.try_set_default_device(cntk.gpu(0)), cntk.gpu(0)
image = imresize(cv2.flip(numpy.eye(16), 0), (SIDE, yaml.load("8")))
print(cntk.reduce_max(cntk.input_variable((SIDE, 8))).eval(image[None].astype("f")).shape)
"""
DAMAGED = """
open("was run", "w")
import our_firms_library, requests, yfinance
from cntk.ops import cross_entropy_with_softmax
cntk.set_default_device(None)
"""


def commit(folder, day):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "All"]):
        run("git", "-C", folder, *words, env=os.environ | {"GIT_COMMITTER_DATE": f"{day}T12:00"})


def test_a_bare_folder_runs_with_the_packages_of_its_last_commit(builder, tmp_path):
    folder, prefix = write(tmp_path / "old/train.py", SCRIPT).parent, tmp_path / "new"
    write(folder / "helpers.py", "SIDE = 8")
    commit(folder, "2018-06-01")
    command = [TOOL, "create", "--from", folder, "-p", prefix]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, env={k: str(v) for k, v in builder.items()}, **options) as first:
        assert any("Adding the project's packages" in line for line in first.stderr)
        os.killpg(first.pid, signal.SIGKILL)
    made = run(*command, env=builder).stdout
    assert "dependencies of 2018-06-01 (its last commit)" in made
    assert "These imports work: cntk, cv2, numpy, scipy, yaml." in made

    script = ["python", folder / "train.py"]
    assert "run --cpu" in run(TOOL, "run", "-p", prefix, "--", *script, status=1).stderr
    ran = tool("run", "-p", prefix, "--cpu", "--", *script)
    assert (ran.stdout, ran.stderr.count("gets the CPU")) == ("(1,)\n", 1)
    assert ask(prefix).problems == {}


def test_what_cannot_be_met_is_named_and_the_rest_is_made(builder, tmp_path):
    folder, prefix = write(tmp_path / "old/a.py", DAMAGED).parent, tmp_path / "new"
    write(folder / "requirements.txt", "cntk-gpu==2.7\neasydict==999\nyfinance==0.1.63\n-e .\n")
    write(folder / "setup.py", DAMAGED)
    for name in ("net.cntk", "App.csproj", "nms.cp35-win_amd64.pyd"):
        write(folder / name)
    command = ["create", "--from", folder, "--as-of", "2021-08-01", "-p", prefix]
    made = tool(*command, env=builder, status=1)
    assert "Using the CPU stack, because" in made.stderr
    for words in (
        "These imports work: requests, yfinance.",
        "easydict==999 could not be installed",
        "`import our_firms_library` fails .* we do not guess",
        "code for a beta of CNTK 2.0 in a.py and others; run: cntk-env modernize .* --write",
        "net.cntk is BrainScript",
        "App.csproj is a .NET project",
        "pyd is compiled for another Python",
        "FeedForwardNet trained",
    ):
        assert re.search(words, made.stdout), made.stdout
    assert not list(tmp_path.rglob("was run"))


@pytest.mark.parametrize("python", ["3.6", slow(NEWEST)])
def test_a_virtual_environment_gets_our_whole_keras(builder, project, tmp_path, python):
    file, venv = project("r.txt", "keras==2.1.5\nscikit-learn\n"), tmp_path / "new"
    tool("create", "--from", file, "--cntk", "2.7", "--python", python, "--venv", venv, env=builder)
    assert program(venv, "whole_keras.py") == {"backend": "cntk"}
    assert "is up to date" in tool("upgrade", "-p", venv, env=builder).stderr


@pytest.mark.slow
@pytest.mark.parametrize(("python", "kind"), [("3.6", "--venv"), ("3.6", "-p"), (NEWEST, "-p")])
def test_full_has_what_the_tutorials_import(builder, tmp_path, python, kind):
    tool("create", "--full", "--python", python, kind, tmp_path / "new", env=builder)
    run(tmp_path / "new/bin/python", "-c", "import cntk.tests.test_utils, seaborn")
    assert program(tmp_path / "new", "whole_keras.py") == {"backend": "cntk"}


@pytest.mark.slow
def test_a_conda_package_that_cannot_fit_comes_from_pip_if_it_is_well_known(
    builder, project, tmp_path
):
    file = project("e.yml", "dependencies: [python=3.5, opencv, {pip: [cntk]}]")
    tool("create", "--from", file, "-p", tmp_path / "new", env=builder)
    run(tmp_path / "new/bin/python", "-c", "import cntk, cv2")


OF_2017 = """
import cntk, h5py, matplotlib.pyplot as plt, numpy, requests
from sklearn.model_selection import train_test_split

with h5py.File("rows.h5", "w") as file:
    file["rows"] = numpy.ones((8, 3), "float32")
    rows = train_test_split(file["rows"][:])[0]
plt.plot(cntk.layers.Dense(1)(cntk.input_variable(3)).eval(rows))
plt.savefig("plot.png")
print(rows.dtype)
"""
# An old front end, which would take the kernel's packages back with it.
FRONT_END = "jupyter-console\n"


def assert_it_runs_also_in_its_kernel(prefix, script, env):
    assert tool("run", "-p", prefix, "--", "python", script, env=env).stdout == "float32\n"
    (kernel,) = jupyter.of(prefix)
    with kernel_clients.started(kernel.folder, prefix, kernel_clients.as_jupyter, env) as client:
        assert kernel_clients.execute(client, script.read_text())[1] == "float32\n"


def versions_in(prefix):
    listed = json.loads(run(prefix / "bin/python", "-m", "pip", "list", "--format", "json").stdout)
    of_conda = {path.stem for path in prefix.glob("conda-meta/*.json") if "cntk" not in path.name}
    return {each["name"].lower(): each["version"] for each in listed}, of_conda


def test_a_project_of_2017_works_grows_and_is_handed_on(site, builder, tmp_path):
    script, prefix = write(tmp_path / "old/main.py", OF_2017), tmp_path / "new"
    wanted = write(script.parent / "requirements.txt", FRONT_END)
    create = ["create", "--cpu", "--from", script.parent, "--as-of", "2017-10-13", "-p", prefix]
    missing_file = {"CONDARC": tmp_path / "none/condarc"}
    made = tool(*create, env=builder | missing_file).stdout
    assert re.search("took h5py 2.8.0 for 2.7.1: .* float32 is read as float64", made)
    assert_it_runs_also_in_its_kernel(prefix, script, builder)
    assert ask(prefix).problems == {}

    before = versions_in(prefix)[0]
    write(wanted, FRONT_END + "easydict\n")
    tool(*create, env=builder)
    assert versions_in(prefix)[0] == before | {"easydict": "1.7"}

    run(prefix / "bin/pip", "install", write(tmp_path / "own/setup.py", OWN_PACKAGE).parent)
    assert "own, which came from a file or a folder" in tool("lock", "-p", prefix).stdout
    assert "/" not in (tmp_path / "cntk-lock.yml").read_text()
    run(prefix / "bin/pip", "uninstall", "-y", "own")
    tool("create", "--from", "cntk-lock.yml", "-p", tmp_path / "again", env=builder)
    assert versions_in(tmp_path / "again") == versions_in(prefix)

    run(prefix / "bin/pip", "install", "--no-deps", "prompt-toolkit==1.0.15")
    report = ask(prefix)
    assert "the kernel cannot start" in report["jupyter.kernel"]
    run("bash", "-c", report.checks["jupyter.kernel"]["fix"])
    assert_it_runs_also_in_its_kernel(prefix, script, builder)


OWN_PACKAGE = "from setuptools import setup; setup(name='own')"
COMMON = """
import cv2, pandas, seaborn, skimage.transform, statsmodels.api, yaml
from PIL import Image
seaborn.heatmap(pandas.DataFrame(skimage.transform.resize(numpy.eye(8), (4, 4))).corr())
statsmodels.api.OLS(cv2.flip(numpy.eye(3), 0)[0], numpy.array(Image.new("L", (1, 3), 1))).fit()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "day", [f"{y}-{m:02}-15" for y in range(2017, 2021) for m in (2, 5, 8, 11)]
)
def test_the_common_packages_of_each_quarter_work_together(builder, tmp_path, day):
    script, prefix = write(tmp_path / "old/main.py", OF_2017 + COMMON), tmp_path / "new"
    tool("create", "--cpu", "--from", script.parent, "--as-of", day, "-p", prefix, env=builder)
    assert_it_runs_also_in_its_kernel(prefix, script, builder)


@pytest.mark.slow
def test_a_lock_gives_the_same_versions_in_an_empty_state_folder(builder, user, project, tmp_path):
    digest = "3f3f0dab07c299f0f4df032db1f388d985bb57fa4c5be30acd25c5f9a516883b"
    text = f"dependencies: [toolz, {{pip: [cntk, keras, 'easydict==1.9 --hash=sha256:{digest}']}}]"
    tool("create", "--from", project("e.yml", text), "-p", tmp_path / "first", env=builder)
    tool("lock", "-p", tmp_path / "first")
    lock = (tmp_path / "cntk-lock.yml").read_text()
    assert digest in lock
    tool("create", "--from", "cntk-lock.yml", "-p", tmp_path / "second", env=user)
    assert versions_in(tmp_path / "second") == versions_in(tmp_path / "first")
    tool("lock", "-p", tmp_path / "second")
    assert (tmp_path / "cntk-lock.yml").read_text() == lock

    write(tmp_path / "changed.yml", re.sub(r"(toolz=\S+: )\w{8}", r"\g<1>00000000", lock))
    refused = tool("create", "--from", "changed.yml", "-p", tmp_path / "third", env=user, status=1)
    assert "and the lock has 00000000" in refused.stderr


@pytest.mark.slow
def test_a_virtual_environment_is_locked_too(builder, project, tmp_path):
    file, first, second = project("r.txt", "cntk==2.7\neasydict\n"), tmp_path / "a", tmp_path / "b"
    tool("create", "--from", file, "--as-of", "2017-10-13", "--venv", first, env=builder)
    tool("lock", "-p", first)
    assert "add --venv" in tool("create", "--from", "cntk-lock.yml", status=2).stderr
    tool("create", "--from", "cntk-lock.yml", "--venv", second, env=builder)
    assert versions_in(second) == versions_in(first)


@pytest.mark.slow
def test_conda_packages_and_keras_are_added_and_the_advice_on_drawing_works(
    builder, project, tmp_path
):
    prefix = tmp_path / "new"
    for more in ("", "toolz, keras, "):
        file = project("e.yml", f"dependencies: [{more}{{pip: [cntk]}}]")
        tool("create", "--from", file, "-p", prefix, env=builder)
    run(prefix / "bin/python", "-c", "import keras, toolz")
    draw = "import cntk; cntk.logging.plot(cntk.relu(cntk.input_variable(1)), 'a.png')"
    said = run(prefix / "bin/python", "-c", draw, status=1).stderr
    run("bash", "-c", said.rpartition("This adds them: ")[2], env=builder)
    run(prefix / "bin/python", "-c", draw)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
