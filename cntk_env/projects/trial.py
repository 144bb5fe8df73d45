"""Tries a package in a project's environment: the project's imports of it, and some real work."""

from functools import cache
from pathlib import Path

from cntk_env import catalog
from cntk_env.environments.base import Environment
from cntk_env.projects.imports import Code
from cntk_env.system import files

LIMIT = 300
# With no display, a trial opens no window, and meets what a server would.
VARIABLES = {"ORT_DISABLE_TELEMETRY": "1", "PYTHONPATH": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}
WORK = "a trial of it"


@cache
def _work() -> dict[str, str]:
    return dict(catalog.read_yaml(Path(__file__).with_name("work.yaml")))


def tried_for_others() -> list[str]:
    """Lists the packages that many others stand on, lowest first."""
    return ["PIL", "h5py", "matplotlib", "pandas", "numba", "sklearn"]


def failures(environment: Environment, code: Code, root: str) -> dict[str, str]:
    """Maps each needed import that fails, or else WORK, to the cause. A cause is given once.

    It runs in an empty folder, so that none of the project's own modules is imported.
    """
    attempts = {f"`{each}`": str(each) for each in sorted(code.needed) if each.root == root}
    if root in _work():
        attempts[WORK] = "import numpy as np\n" + _work()[root]
    with files.working_folder() as folder:
        files.write_json(Path(folder, "job.json"), list(attempts.values()))
        command = environment.command("try_imports.py", "job.json")
        outcome = environment.run_inside(command, LIMIT, VARIABLES, folder)
    answers = {x["number"]: x["failure"] for x in outcome.reports if "number" in x}
    causes: dict[str, str] = {}
    for number, title in enumerate(attempts):
        if why := answers.get(number, f"Python {outcome.failure}"):
            causes.setdefault(why, title)
    return {title: why for why, title in causes.items()}
