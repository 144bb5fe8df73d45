"""What an environment's Jupyter kernel needs of the other packages, as lines for pip."""

from collections.abc import Iterator
from importlib.metadata import PathDistribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cntk_env.environments.contents import Contents

KERNEL = "ipykernel"


def _needs(environment: Contents) -> Iterator[tuple[str, bool]]:
    """Also tells of each whether it is met."""
    present = {each.name: each for each in environment.distributions}
    python = environment.python_version or ""
    facts = {"python_version": python, "python_full_version": f"{python}.9", "extra": ""}
    waiting = [KERNEL] * (KERNEL in present)
    for name in waiting:
        for needed in map(Requirement, PathDistribution(present[name].metadata).requires or []):
            other = canonicalize_name(needed.name)
            if not needed.marker or needed.marker.evaluate(facts):
                is_met = other in present and needed.specifier.contains(
                    present[other].version, True
                )
                waiting += [other] * (other in present and other not in waiting)
                yield f"{other}{needed.specifier}", is_met


def constraints(environment: Contents) -> list[str]:
    """Gives those that keep it working. conda does not always meet what pip is told."""
    kernel = [f"{KERNEL}>={each.version}" for each in environment.named(KERNEL)]
    return kernel + [line for line, is_met in _needs(environment) if is_met]


def unmet(environment: Contents) -> list[str]:
    return [line for line, is_met in _needs(environment) if not is_met]
