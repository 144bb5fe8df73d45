"""Makes an environment: settles what it holds and where, builds what is missing, and installs."""

from pathlib import Path

from cntk_env import catalog, environments, installers
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.creating import for_projects, from_locks
from cntk_env.creating.request import Created, Request, place_of
from cntk_env.environments.base import Environment, is_unfinished, require_vacant
from cntk_env.errors import UsageError
from cntk_env.gpu import choosing, driver
from cntk_env.installers.base import Order
from cntk_env.projects import locks, origin, plan, reading
from cntk_env.projects.reading import Project
from cntk_env.state.home import Home
from cntk_env.upkeep import upgrading


def _variant(request: Request, python: str) -> Variant:
    plain = Variant(request.release or catalog.default("release"), python, "cpu")
    if request.device == "cpu":
        return plain
    insist = request.device == "gpu"
    return choosing.choose_variant(driver.probe(), python, request.release, request.cuda, insist)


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
        specs, planned = for_projects.fitted(home, project, installer, order)
    for_projects.require_no_conda_packages(request, installer, planned)
    with home.locked() as locked:
        added = planned.conda if project else None
        return installer.create(locked, prefix, order, specs, added), planned


def _is_to_be_added_to(request: Request, found: Environment, project: Project | None) -> bool:
    """The usual name may be that of another project's environment, which must not change."""
    if not found.stack or is_unfinished(found.prefix):
        return False
    is_named = request.name is not None or request.prefix is not None
    if not ((is_named or origin.is_for(found, project.folder)) if project else request.full):
        return False
    present = found.variant
    asked = request.release, request.python, request.device, request.cuda
    has = present.release, present.python, present.device, present.cuda
    if any(wish and wish != fact for wish, fact in zip(asked, has, strict=True)):
        raise UsageError(f"{found.prefix} has {found.title}; to add to it, ask for no other")
    return True


def create(home: Home, given: Request) -> Created:
    catalog.require_supported_machine()
    request, project = given, None
    if given.project and (lock := locks.read(given.project)):
        return from_locks.create_from(home, given, lock)
    if given.project:
        project = reading.read(home, given.project, given.as_of, bool(given.release))
        request = for_projects.filled_in(given, project)
    elif given.as_of:
        raise UsageError("--as-of goes with --from")
    prefix, name = place_of(home, request)
    if _is_to_be_added_to(given, existing := environments.at(prefix), project):
        if not project:
            return Created(upgrading.upgrade(existing, full=True), name)
        planned = for_projects.add_what_is_new(home, request, existing, project)
        with existing.locked():
            report = for_projects.complete(home, environments.at(prefix), project, planned)
        return Created(environments.at(prefix), name, planned, report)
    python = request.python or catalog.default("python")
    environment, planned = _install(home, request, python, prefix, project)
    if not project:
        return Created(environment, name)
    with environment.unfinished():
        report = for_projects.complete(home, environment, project, planned)
    return Created(environments.at(prefix), name, planned, report)
