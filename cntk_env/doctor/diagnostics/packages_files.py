"""Files of conda packages that are gone, or were overwritten."""

from cntk_env.doctor import repairs
from cntk_env.doctor.damage import Damage
from cntk_env.doctor.diagnostics import packages_keras
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.environments import replacement
from cntk_env.environments.conda import CondaEnvironment
from cntk_env.environments.contents import Distribution, Package
from cntk_env.system import host

AFTER = ["packages.location"]
NEEDS = ["damage"]


def _describe(damage: Damage) -> str:
    parts = [
        f"{what}: {list_briefly(sorted(names, key=lambda name: '-info/' in name))}"  # code first
        for what, names in (("overwritten", damage.changed), ("missing", damage.missing))
        if names
    ]
    blame = list_briefly(f"{d.name} {d.version}" for d in damage.culprits)
    cause = f"pip installed {blame} over it" if blame else "it is not as it was installed"
    return f"package {damage.package.name}: {cause}; {'; '.join(parts)}"


def check(facts: Facts) -> Finding:
    environment = facts.environment
    if replacement.is_pending(facts.prefix):
        upgrade = host.quote("cntk-env", "upgrade", "-p", facts.prefix)
        return Finding("fail", "an upgrade is under way, or was interrupted", upgrade)
    has_our_tool = (facts.prefix / host.TOOL_PREFIX).exists()
    if isinstance(environment, CondaEnvironment) and has_our_tool and not environment.packages:
        message = "conda-meta is missing or empty, so nothing tells which files are the packages'"
        return Finding("fail", message, "cntk-env create -n cntk-fresh")
    if not environment.packages and not environment.stack:
        return Finding("skip", "it has neither conda's packages nor our wheels")
    damaged = facts.damage.result()
    if packages_keras.check(facts).status == "fail":
        damaged = [damage for damage in damaged if damage.package.name != "cntk-keras"]
    if not damaged:
        count = len(environment.packages or environment.distributions)
        return Finding("ok", f"{count} packages, none damaged")
    packages = [damage.package for damage in damaged if isinstance(damage.package, Package)]
    wheels = [damage.package for damage in damaged if isinstance(damage.package, Distribution)]
    intruders = [culprit for damage in damaged for culprit in damage.culprits]
    if packages:
        repair = repairs.restore(environment, packages, intruders)
    else:
        repair = repairs.restore_wheels(environment, wheels, intruders)
    return Finding("fail", "\n".join(map(_describe, damaged)), facts.fix_command, (repair,))
