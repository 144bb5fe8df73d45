"""The .bat and .ps1 hooks, and the check that they start."""

import json
import time
from pathlib import Path

import pytest
from support import run, script, write

pytestmark = pytest.mark.slow
OURS = r"\Library\lib\cntk\python"


def mamba(wine, *arguments, **options):
    """The line that runs the script which micromamba.bat would run."""
    program = wine.variables["MAMBA_EXE"]
    printed = wine.run(program, "shell", *arguments, "-s", "cmd.exe", **options).stdout
    return f'call "{printed.strip()}"'


def test_the_first_activation_trains_once_and_the_doctor_passes(wine, stack):
    prefix = stack("3.6", "gpu")
    activate = mamba(wine, "activate", "-p", prefix)
    said = ""
    for _ in range(120):  # a check that outlasts the prompt is reported by a later activation
        result = wine.batch(activate, "echo ready")
        assert result.stdout == "ready\n"
        said += result.stderr
        if "FeedForwardNet" in said:
            break
        time.sleep(1)
    assert said.count("checking CNTK 2.7 (Python 3.6, GPU), once") == 1
    assert "FeedForwardNet trained on the CPU" in said
    assert "no NVIDIA driver is installed (no nvcuda.dll)" in said

    result = wine.batch(activate, "cntk-env doctor --json")
    assert result.stderr == ""
    checks = {check["id"]: check for check in json.loads(result.stdout)["checks"]}
    assert [name for name in checks if checks[name]["status"] not in ("ok", "skip")] == [
        "gpu.driver"
    ]
    assert checks["variables.hooks"]["message"] == "the hooks have set PYTHONPATH"
    assert "passed on the CPU" in checks["activation.record"]["message"]


SAVE_WHILE_READ = """
import sys, threading
from pathlib import Path
from cntk_env import environments
from cntk_env.check.record import Record
from cntk_env.state.home import Home

record = Record(Home.locate(), environments.at(Path(sys.argv[1])))
record.save("started")
reader = (record.folder / ".result.json").open()
threading.Timer(0.5, reader.close).start()
record.save("ended")
print(record.load()["state"])
"""


def test_a_result_is_kept_while_a_shell_reads_the_record(wine, base, tmp_path):
    python = base / "Library/lib/cntk-env/python.exe"
    program = write(tmp_path / "save.py", SAVE_WHILE_READ)
    variables = {"CNTK_ENV_HOME": wine.path(tmp_path / "home")}
    assert wine.run(python, "-I", program, base, env=variables).stdout == "ended\n"


def scenario(activate, deactivate, edit, record):
    return [
        *(deactivate, record("unpaired"), activate, activate, record("active")),
        *(deactivate, record("after"), activate, edit, deactivate, record("edited")),
    ]


def check_scenario(values, ours, before):
    assert values("unpaired") == values("after") == before
    assert values("active") == ";".join(filter(None, [ours, before]))
    assert values("edited") == ";".join(filter(None, [r"C:\mine", before]))


@pytest.mark.parametrize("before", [None, r"C:\a b;C:\R&D (old);C:\wow!"])
def test_round_trip_in_cmd(wine, stack, before):
    prefix = wine.path(stack())
    show = "import json, os, sys; json.dump(dict(os.environ), open(sys.argv[1], 'w'))"
    lines = scenario(
        *(rf'call "%CONDA_PREFIX%\etc\conda\{s}activate.d\cntk.bat"' for s in ("", "de")),
        r'set "PYTHONPATH=C:\mine;%PYTHONPATH%"',
        lambda name: rf'"%CONDA_PREFIX%\python.exe" -c "{show}" {name}',
    )
    variables = {"CONDA_PREFIX": prefix, "CNTK_ENV_SKIP_CHECK": "1"}
    result = wine.batch(*lines, env=variables | ({"PYTHONPATH": before} if before else {}))
    assert result.stdout + result.stderr == ""
    seen = {path.name: json.loads(path.read_text()) for path in Path().glob("[uae]*[de]*")}
    check_scenario(lambda name: seen[name].get("PYTHONPATH"), prefix + OURS, before)
    assert seen["after"] == seen["unpaired"]


@pytest.mark.parametrize("before", [None, r"C:\a b;C:\$(exit);C:\it's"])
def test_round_trip_in_powershell(site, stack, user, tmp_path, before):
    """On Linux's PowerShell: Windows' does not start under wine."""
    prefix = tmp_path / "it's [an] $env"
    run("mkdir", prefix)
    run("cp", "-r", stack() / "etc", prefix)
    script(prefix / "Scripts/cntk-env.exe", 'echo "$@" >>calls')
    lines = scenario(
        *(rf'. "$Env:CONDA_PREFIX/etc/conda/{s}activate.d/cntk.ps1"' for s in ("", "de")),
        r'$Env:PYTHONPATH = "C:\mine;$Env:PYTHONPATH"',
        lambda name: f"ConvertTo-Json $Env:PYTHONPATH >{name}",
    )
    steps = write(tmp_path / "steps.ps1", "\n".join(["$ErrorActionPreference = 'Stop'", *lines]))
    variables = user | {"CONDA_PREFIX": prefix} | ({"PYTHONPATH": before} if before else {})
    run(site.tools / "bin/pwsh", "-NoProfile", "-File", steps, env=variables)
    check_scenario(lambda name: json.loads(Path(name).read_text()), f"{prefix}{OURS}", before)
    assert Path("calls").read_text() == f"first-check --prefix {prefix}\n" * 3
