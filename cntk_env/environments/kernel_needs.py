"""What an environment's Jupyter kernel needs of the other packages."""

from importlib.metadata import PathDistribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cntk_env.environments.contents import Contents

KERNEL = "ipykernel"


def constraints(environment: Contents) -> list[str]:
    """Gives pip's lines that keep the kernel, and each of its dependencies within its bounds."""
    present = {each.name: each for each in environment.distributions}
    python = environment.python_version or ""
    facts = {"python_version": python, "python_full_version": f"{python}.9", "extra": ""}
    waiting = [KERNEL] * (KERNEL in present)
    lines = [f"{KERNEL}>={present[KERNEL].version}" for _ in waiting]
    for name in waiting:
        for needed in map(Requirement, PathDistribution(present[name].metadata).requires or []):
            other = canonicalize_name(needed.name)
            if other in present and (not needed.marker or needed.marker.evaluate(facts)):
                waiting += [other] * (other not in waiting)
                # conda's own choice does not always meet what pip is told.
                is_met = needed.specifier.contains(present[other].version, prereleases=True)
                lines += [f"{other}{needed.specifier}"] * bool(is_met and needed.specifier)
    return lines
