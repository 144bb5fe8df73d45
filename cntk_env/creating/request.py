"""What `create` is asked for, and what it gives."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from cntk_env import catalog
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.projects import plan, repairing
from cntk_env.state.home import Home
from cntk_env.system import files


@dataclass(frozen=True)
class Request:
    """What the user asks for. None leaves the choice to us."""

    name: str | None = None
    prefix: Path | None = None
    is_virtual: bool = False
    python: str | None = None  # a version; for a virtual environment, also a path
    release: str | None = None
    device: str | None = None
    cuda: str | None = None
    full: bool = False
    project: Path | None = None
    as_of: date | None = None


@dataclass(frozen=True)
class Created:
    environment: Environment
    name: str | None  # by which conda finds it
    planned: plan.Plan = field(default_factory=plan.Plan)
    report: repairing.Report = field(default_factory=repairing.Report)  # on the project's packages


def place_of(home: Home, request: Request) -> tuple[Path, str | None]:
    """Gives the prefix, and the name by which conda finds it."""
    if request.prefix:
        return files.absolute(request.prefix), None
    usual = "cntk-py" + "".join(filter(str.isalnum, request.python or catalog.default("python")))
    name = usual if request.name is None else request.name
    return files.absolute(locate.place_for(home, name)), name
