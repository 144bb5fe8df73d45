"""numpy is a version that this build of CNTK can work with."""

import re
from importlib.metadata import PathDistribution

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.environments.base import Environment

AFTER = ["packages.cntk", "packages.python"]
NEEDS = ["imported"]


def _allowed(environment: Environment) -> SpecifierSet:
    """conda's record comes first: some stored packages tell pip too wide a range."""
    if package := environment.provider.packages.get("cntk"):
        listed = package.record["depends"]
    else:
        ours = environment.named("cntk", "cntk-gpu")
        listed = [spec for d in ours for spec in PathDistribution(d.metadata).requires or []]
    ranges = [Requirement(spec).specifier for spec in listed if re.match(r"numpy\b", spec)]
    return next(iter(ranges), SpecifierSet())


def check(facts: Facts) -> Finding:
    environment, allowed = facts.environment, _allowed(facts.environment)
    # conda's own entry stays beside one that pip has added.
    found = sorted(environment.named("numpy"), key=lambda numpy: numpy.version in allowed)
    if not found:
        return Finding("skip", "numpy is not installed")
    if found[0].version in allowed or "version" in facts.answers:
        return Finding("ok", f"CNTK takes numpy {found[0].version}")
    if "numpy" in environment.packages and found[0].from_pip:
        repair = repairs.restore(environment, [environment.packages["numpy"]], found[:1])
    else:
        repair = repairs.pip_install(environment, [f"numpy{allowed}"])
    message = f"this CNTK cannot be imported with numpy {found[0].version}; it needs {allowed}"
    return Finding("fail", message, facts.fix_command, (repair,))
