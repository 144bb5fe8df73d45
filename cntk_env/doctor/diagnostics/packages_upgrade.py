"""The environment has the packages of this release of cntk-env, or of a later one."""

from packaging.version import Version

from cntk_env import __version__
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.system import host

AFTER = ["packages.cntk"]


def check(facts: Facts) -> Finding:
    environment = facts.environment
    versions = [
        package.version for package in environment.packages.values() if package.name == "cntk-env"
    ]
    versions += [found.version.partition("+")[0] for found in environment.named("cntk-env-bundle")]
    if not environment.stack or not versions or environment.provider is not environment:
        return Finding("skip", "cntk-env did not make it")
    if Version(versions[0]) < Version(__version__):
        message = (
            f"an upgrade is due: its packages are of cntk-env {versions[0]}, not {__version__}"
        )
        return Finding("warn", message, host.quote("cntk-env", "upgrade", "-p", facts.prefix))
    return Finding("ok", f"its packages are of cntk-env {versions[0]}")
