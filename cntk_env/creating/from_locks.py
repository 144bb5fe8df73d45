"""Makes an environment again from its lock."""

from dataclasses import replace

from cntk_env import environments, installers
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.creating import for_projects
from cntk_env.creating.request import Created, Request, place_of
from cntk_env.environments.base import require_vacant
from cntk_env.errors import UsageError
from cntk_env.installers.base import Order
from cntk_env.projects import installing, locks, origin
from cntk_env.state.home import Home


def create_from(home: Home, request: Request, lock: locks.Lock) -> Created:
    """Nothing is solved anew, taken back to a day or repaired."""
    if request.is_virtual != lock.is_virtual:
        kind = (
            "a virtual environment; add --venv DIR"
            if lock.is_virtual
            else "a conda environment; leave --venv out"
        )
        raise UsageError(f"{request.project} is the lock of {kind}")
    if (
        request.release
        or request.python
        or request.device
        or request.cuda
        or request.full
        or request.as_of
    ):
        raise UsageError(f"{request.project} is a lock, which settles all; give only the place")
    prefix, name = place_of(home, replace(request, python=lock.python))
    installer = installers.for_new(lock.is_virtual, lock.python)
    order = Order(
        Variant(lock.release, lock.python, lock.device, cuda=lock.cuda), False, lock.has_keras
    )
    require_vacant(prefix)
    with home.locked() as locked:
        build(locked, [(x, order.variant) for x in order.variant.packages(order.keras)])
        specs = [*installer.conda_specs(order), *lock.conda]
        environment = installer.create(locked, prefix, order, specs, None)
    with environment.unfinished():
        locks.require_same_packages(lock, environment)
        for_projects.set_variables(environment, lock.variables)
        hashes = installing.exactly(home, prefix, lock.pip)
        origin.note(environment, (request.project or prefix).parent, hashes)
    return Created(environments.at(prefix), name)
