"""What `create --from` does beyond a plain `create`."""

from dataclasses import replace

from cntk_env import installers
from cntk_env.catalog.records import usual_name
from cntk_env.channel.build import build
from cntk_env.creating.request import Request
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.errors import UsageError
from cntk_env.installers.base import Installer, Order
from cntk_env.projects import choices, installing, origin, plan, repairing
from cntk_env.projects.reading import Project, Wish
from cntk_env.state.home import Home
from cntk_env.system import files
from cntk_env.upkeep import upgrading


def filled_in(request: Request, project: Project) -> Request:
    """Takes from the project what the user has left open."""
    given = choices.Choices(request.release, request.device, request.python)
    chosen, name = choices.choose(project, given), request.name
    if name is None and project.name and locate.is_name(project.name):
        name = project.name
    return replace(
        request, name=name, release=chosen.release, device=chosen.device, python=chosen.python
    )


def fitted(
    home: Home, project: Project, installer: Installer, order: Order
) -> tuple[list[str], plan.Plan]:
    """Gives our own specs, and the plan for the project's. Its versions come before --full's."""
    wished = {wish.key for wish in project.wishes if wish.version} | {*plan.NUMERIC}
    pins = order.variant.python_entry.full
    specs = [
        x for x in installer.conda_specs(order) if x not in pins or usual_name(x) not in wished
    ]
    return specs, plan.make(home, project, order.variant, specs)


def require_no_conda_packages(request: Request, installer: Installer, planned: plan.Plan) -> None:
    others = [spec for spec in planned.conda if not spec.startswith(plan.NUMERIC)]
    if others and not installer.takes_conda_packages:
        raise UsageError(f"{request.project} asks for conda's {others[0]}; leave --venv out")


def set_variables(environment: Environment, variables: dict[str, str]) -> None:
    state = environment.prefix / "conda-meta/state"
    if variables and environment.packages:
        stored = files.read_json(state) if state.exists() else {}
        files.write_json(state, stored | {"env_vars": stored.get("env_vars", {}) | variables})


def _hashes_of(wishes: list[Wish]) -> dict[str, list[str]]:
    return {wish.key + wish.version: [*wish.hashes] for wish in wishes if wish.hashes}


def add_what_is_new(
    home: Home, request: Request, environment: Environment, project: Project
) -> plan.Plan:
    """Adds the conda packages. What has no pin, and is there, stays at its version."""
    installer, keras = installers.of(environment), plan.wants_keras(project)
    order = Order(environment.variant, request.full, request.full or keras)
    with home.locked() as locked:
        build(locked, [(name, order.variant) for name in order.variant.packages(order.keras)])
    _, planned = fitted(home, project, installer, order)
    require_no_conda_packages(request, installer, planned)
    present = {each.name: each.version for each in environment.distributions}
    present |= {name: each.version for name, each in environment.packages.items()}
    pinned = {wish.key for wish in project.wishes if wish.version}
    wanted = dict(spec.split("==") for spec in planned.conda)
    more = [
        f"{x}=={v}"
        for x, v in wanted.items()
        if x not in present or (x in pinned and present[x] != v)
    ]
    if more or request.full or (keras and "keras" not in present and "cntk-keras" not in present):
        upgrading.upgrade(environment, request.full, keras=keras, more=more)
    return planned


def complete(
    home: Home, environment: Environment, project: Project, planned: plan.Plan
) -> repairing.Report:
    """Adds the project's own variables and packages, and tries those."""
    set_variables(environment, project.variables)
    origin.note(environment, project.folder, _hashes_of(planned.pip))
    installer = installing.Installer(home, environment, project, planned)
    installer.run()
    report = repairing.Repairer(installer).run()
    if project.path.is_dir():
        report.failures += repairing.of_the_betas(project.path)
    return report
