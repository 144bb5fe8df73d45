"""A Windows that has only Python and a clone."""

import shutil
import sys

import pytest
from support import PROGRAMS, ROOT, last_release, run, write
from wine_gaps import mirror_of_conda_forge

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def python(wine):
    prefix = wine.drive / "Python"
    wine.run(
        wine.variables["MAMBA_EXE"],
        "create",
        "-y",
        "-p",
        prefix,
        "-c",
        "conda-forge",
        "python=3.13",
    )
    shutil.rmtree(prefix / "conda-meta")
    return prefix / "python.exe"


@pytest.fixture(scope="module")
def clone(wine):
    """It has the files as they are now, committed or not."""
    folder = wine.drive / "Zoë's work/cntk env"
    git = [
        "git",
        "-c",
        "safe.directory=*",
        "-C",
        ROOT,
        "ls-files",
        "-z",
        "-co",
        "--exclude-standard",
    ]
    for name in filter(None, run(*git).stdout.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture
def mirror():
    with mirror_of_conda_forge() as address:
        yield {"CONDA_CHANNEL_ALIAS": address}


def test_the_contributors_script(wine, python, clone, mirror):
    script = clone / "scripts/test_on_windows.py"
    printed = wine.run(python, script, "--workers", "1", env=mirror, timeout=7200).stdout
    assert printed.splitlines()[-1] == "All has passed."


def test_an_environment_of_release_0_4_upgrades(site, wine, python, clone, mirror, user, tmp_path):
    old = last_release(tmp_path / "old", "08a1107")
    run(sys.executable, "-m", "cntk_env", "channel", "use", site.state, cwd=old, env=user)
    build = "channel", "build", "--platform", "win-64", "--cpu"
    run(sys.executable, "-m", "cntk_env", *build, cwd=old, env=user)

    # These are the steps of that release's manual.
    state, base, prefix = (wine.drive / "0.4" / name for name in ("state", "tool", "Zoë's cntk"))
    shutil.copytree(f"{user['CNTK_ENV_HOME']}/channel", state / "channel")
    env = mirror | {"CNTK_ENV_HOME": wine.path(state), "MAMBA_ROOT_PREFIX": r"C:\0.4\mamba"}
    channel = ["--override-channels", "-c", state / "channel"]
    wine.run(wine.variables["MAMBA_EXE"], "create", "-y", "-p", base, *channel, "cntk-env", env=env)
    wine.tool(base, "create", "-p", prefix, env=env)
    mine = write(prefix / "thesis.txt", "mine")
    predicted = wine.python(prefix, PROGRAMS / "tagger.py", "save", prefix / "my.model")
    table = PROGRAMS / "operations/run.py", "cpu", "1", "nesterov"
    assert wine.python(prefix, *table)["failures"]

    venv = wine.drive / "0.4/venv"
    wine.run(python, "-m", "venv", venv)
    wine.run(venv / "Scripts/python.exe", "-m", "pip", "install", clone)
    wine.tool(venv, "channel", "use", site.state, env=env)  # which spares the build
    assert wine.doctor(venv, "-p", prefix, env=env).problems == {"packages.upgrade": "warn"}
    assert "FeedForwardNet trained" in wine.tool(venv, "upgrade", "-p", prefix, env=env).stdout
    assert wine.doctor(prefix, env=env).problems == {}
    assert wine.python(prefix, *table)["failures"] == {}
    loaded = wine.python(prefix, PROGRAMS / "tagger.py", "load", prefix / "my.model")
    assert (loaded, mine.read_text()) == (pytest.approx(predicted, abs=1e-6), "mine")
    assert "old builds that no environment uses" in wine.tool(venv, "clean", env=env).stdout
