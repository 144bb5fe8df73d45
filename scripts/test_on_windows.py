"""Tries this clone on Windows, with nothing but Python 3.10 or later. It leaves nothing behind.

    py scripts\\test_on_windows.py [--workers N]

It follows the README, and then runs the programs of tests/ that need no Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CLONE = Path(__file__).absolute().parent.parent
PROGRAMS = CLONE / "tests/programs"
TOOL, OWN_PYTHON = r".venv\Scripts\cntk-env.exe", r".venv\Scripts\python.exe"
PYTHON = r"state\envs\cntk-py36\python.exe"
TRAINED = "FeedForwardNet trained"


def run(*command: str | Path) -> str:
    """Returns what the command has printed. Its progress and its errors are shown as they come."""
    print(">", subprocess.list2cmdline(command), flush=True)
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout}\nThat command failed, with status {done.returncode}.")
    return done.stdout


def answer_of(*command: str | Path) -> Any:
    return json.loads(run(*command).splitlines()[-1])


def require(is_so: object, seen: object) -> None:
    if not is_so:
        sys.exit(f"That is not what it should give: {seen}")


def install() -> None:
    run(sys.executable, "-m", "venv", ".venv")
    run(OWN_PYTHON, "-m", "pip", "install", "--quiet", CLONE, "onnxruntime")
    printed = run(TOOL, "create", "--cpu")
    require(TRAINED in printed and "Jupyter now lists" in printed, printed)
    run(TOOL, "doctor", "-n", "cntk-py36")


def prove_the_operations(workers: int) -> None:
    report = answer_of(PYTHON, "-B", PROGRAMS / "operations/run.py", "cpu", "1")
    require(report["rows"] > 200 and not report["failures"], report)
    launcher = ["mpiexec", "-n", str(workers)] if workers > 1 else []
    program = ["python", "-B", str(PROGRAMS / "operations/with_workers.py"), "cpu", "2"]
    report = answer_of(TOOL, "run", "-n", "cntk-py36", "--", *launcher, *program)
    require(report["workers"] == workers, report)


def take_a_project_on() -> None:
    Path("project").mkdir()
    Path("project/main.py").write_text("import cntk, easydict\nprint(cntk.__version__)\n")
    run(TOOL, "create", "--cpu", "--from", "project", "--as-of", "2019-06-01", "-n", "project")
    printed = run(TOOL, "run", "-n", "project", "--", "python", "project/main.py")
    require(printed.strip() == "2.7", printed)
    run(TOOL, "remove", "-n", "project")


def export_with_no_environment() -> None:
    of_cntk = answer_of(PYTHON, "-B", PROGRAMS / "tagger.py", "save", "old.model")
    run(TOOL, "remove", "-n", "cntk-py36")
    run(TOOL, "model", "export", "old.model", "--output", "new.onnx")
    exported = answer_of(OWN_PYTHON, "-B", PROGRAMS / "tagger.py", "onnx", "new.onnx")
    require(all(abs(a - b) < 1e-5 for a, b in zip(of_cntk, exported, strict=True)), exported)


def clean() -> None:
    run(TOOL, "clean")
    require(not [*Path("state").glob("sources/*")], "the downloads are still there")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2, help="1 does without mpiexec")
    workers = parser.parse_args().workers
    if os.name != "nt":
        parser.error("this is for Windows; on Linux, run scripts/test")
    with tempfile.TemporaryDirectory(prefix="Zoë ", ignore_cleanup_errors=True) as folder:
        home = os.path.join(folder, "user")
        os.mkdir(home)
        # A conda of the machine's would be used in place of ours.
        for name in [name for name in os.environ if name.endswith(("CONDA_EXE", "MAMBA_EXE"))]:
            del os.environ[name]
        os.environ["PATH"] = os.path.expandvars(r"%SystemRoot%\System32")
        os.environ.update(USERPROFILE=home, JUPYTER_DATA_DIR=home, PIP_NO_CACHE_DIR="1")
        os.environ.update(CNTK_ENV_HOME=os.path.join(folder, "state"), ORT_DISABLE_TELEMETRY="1")
        os.chdir(folder)
        try:
            install()
            prove_the_operations(workers)
            take_a_project_on()
            export_with_no_environment()
            clean()
        finally:
            os.chdir(CLONE)
    print("All has passed.")


if __name__ == "__main__":
    main()
