"""Makes an environment: settles what it holds and where, builds what is missing, and installs."""

from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from cntk_env import catalog, environments, installers
from cntk_env.catalog import Variant
from cntk_env.catalog.records import usual_name
from cntk_env.channel.build import build
from cntk_env.environments import locate
from cntk_env.environments.base import Environment, is_unfinished, require_vacant
from cntk_env.errors import UsageError
from cntk_env.gpu import choosing, driver
from cntk_env.installers.base import Installer, Order
from cntk_env.projects import choices, installing, plan, reading, repairing
from cntk_env.projects.reading import Project
from cntk_env.state.home import Home
from cntk_env.system import files
from cntk_env.upkeep import upgrading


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


def _variant(request: Request, python: str) -> Variant:
    plain = Variant(request.release or catalog.default("release"), python, "cpu")
    if request.device == "cpu":
        return plain
    insist = request.device == "gpu"
    return choosing.choose_variant(driver.probe(), python, request.release, request.cuda, insist)


def _fitted(
    home: Home, project: Project, installer: Installer, order: Order
) -> tuple[list[str], plan.Plan]:
    """Gives our own specs, and the plan for the project's. Its versions come before --full's."""
    wished = {wish.key for wish in project.wishes if wish.version} | {*plan.NUMERIC}
    pins = order.variant.python_entry.full
    specs = [
        x for x in installer.conda_specs(order) if x not in pins or usual_name(x) not in wished
    ]
    return specs, plan.make(home, project, order.variant, specs)


def _install(
    home: Home, request: Request, python: str, prefix: Path, project: Project | None
) -> tuple[Environment, plan.Plan]:
    installer = installers.for_new(request.is_virtual, python)
    variant = _variant(request, installer.python_version)
    installer.require_possible(variant)
    require_vacant(prefix)
    order = Order(
        variant, request.full, request.full or bool(project and plan.wants_keras(project))
    )
    with home.locked() as locked:
        build(locked, [(name, variant) for name in variant.packages(full=order.keras)])

    specs, planned = installer.conda_specs(order), plan.Plan()
    if project:
        specs, planned = _fitted(home, project, installer, order)
    others = [spec for spec in planned.conda if not spec.startswith(plan.NUMERIC)]
    if others and not installer.takes_conda_packages:
        raise UsageError(f"{request.project} asks for conda's {others[0]}; leave --venv out")
    with home.locked() as locked:
        added = planned.conda if project else None
        return installer.create(locked, prefix, order, specs, added), planned


def _complete(
    home: Home, environment: Environment, project: Project, planned: plan.Plan
) -> repairing.Report:
    """Adds the project's own variables and packages, and tries those."""
    with environment.unfinished():
        if project.variables and environment.packages:
            state = environment.prefix / "conda-meta/state"
            files.write_json(state, {"env_vars": project.variables})
        installer = installing.Installer(home, environment, project, planned)
        installer.run()
        report = repairing.Repairer(installer).run()
    if project.path.is_dir():
        report.failures += repairing.of_the_betas(project.path)
    return report


def _filled_in(request: Request, project: Project) -> Request:
    """Takes from the project what the user has left open."""
    given = choices.Choices(request.release, request.device, request.python)
    chosen, name = choices.choose(project, given), request.name
    if name is None and project.name and locate.is_name(project.name):
        name = project.name
    return replace(
        request, name=name, release=chosen.release, device=chosen.device, python=chosen.python
    )


def _takes_full(request: Request, found: Environment) -> bool:
    """Tells whether --full is to add its packages to an environment that exists."""
    if not request.full or request.project or not found.stack or is_unfinished(found.prefix):
        return False
    present = found.variant
    asked = request.release, request.python, request.device, request.cuda
    has = present.release, present.python, present.device, present.cuda
    if any(wish and wish != fact for wish, fact in zip(asked, has, strict=True)):
        raise UsageError(
            f"{found.prefix} has {found.title}; to add --full to it, give no other option"
        )
    return True


def create(home: Home, request: Request) -> Created:
    catalog.require_supported_machine()
    project = None
    if request.project:
        project = reading.read(home, request.project, request.as_of, bool(request.release))
        request = _filled_in(request, project)
    elif request.as_of:
        raise UsageError("--as-of goes with --from")
    python, name = request.python or catalog.default("python"), None
    if not request.prefix:
        name = "cntk-py" + "".join(filter(str.isalnum, python))
        name = name if request.name is None else request.name
    prefix = files.absolute(request.prefix or locate.place_for(home, name or ""))
    if _takes_full(request, existing := environments.at(prefix)):
        return Created(upgrading.upgrade(existing, full=True), name)
    environment, planned = _install(home, request, python, prefix, project)
    if project:
        report = _complete(home, environment, project, planned)
        return Created(environments.at(prefix), name, planned, report)
    return Created(environment, name)
