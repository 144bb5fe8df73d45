"""Adds a project's own packages and variables to a new environment."""

import tempfile
from pathlib import Path

from cntk_env import environments
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.projects.plan import Plan
from cntk_env.projects.reading import Project
from cntk_env.state import clients
from cntk_env.state.home import Home
from cntk_env.system import files
from cntk_env.system.progress import step

KEPT = ("numpy", "scipy")  # as they are, whatever the project's packages would rather have


def _add(home: Home, environment: Environment, project: Project, plan: Plan) -> None:
    if project.variables and environment.packages:
        files.write_json(environment.prefix / "conda-meta/state", {"env_vars": project.variables})
    wanted = [wish for wish in plan.pip if wish.kind != "constraint"]
    if not wanted:
        return
    limits = [f"{found.name}=={found.version}" for found in environment.named(*KEPT)]
    limits += [wish.line for wish in plan.pip if wish.kind == "constraint"]
    lines = [wish.line for wish in wanted]
    with step("Adding the project's packages with pip"), tempfile.TemporaryDirectory() as name:
        for file, content in (("wanted.txt", lines), ("limits.txt", limits)):
            Path(name, file).write_text("\n".join(content), "utf-8-sig")
        options = ["--prefer-binary", "-r", f"{name}/wanted.txt", "-c", f"{name}/limits.txt"]
        command = ["install", *options, *project.pip_options]
        clients.run_pip(home, environment.prefix, command, cwd=project.path.parent)


def complete(home: Home, environment: Environment, project: Project, plan: Plan) -> Environment:
    """Takes the environment away again if that fails."""
    try:
        _add(home, environment, project, plan)
    except CntkEnvError as error:
        environments.at(environment.prefix).remove()
        raise CntkEnvError(
            f"the pins of {project.path} cannot be met, so nothing was made; {error}"
        ) from None
    return environments.at(environment.prefix)
