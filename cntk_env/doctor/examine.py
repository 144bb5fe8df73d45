"""Runs the checks, causes before their consequences."""

import importlib
from concurrent.futures import ThreadPoolExecutor

from cntk_env import host, process
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.environment import Environment

# Each check's id, which names its module in checks/, and the checks whose failure would explain
# its own. It is skipped after one of those, so that a cause is reported once.
CHECKS: dict[str, tuple[str, ...]] = {
    "platform.cpu": (),
    "platform.system": (),
    "gpu.driver": (),
    "gpu.cards": ("gpu.driver",),
    "gpu.lock": ("gpu.driver",),
    "packages.keras": (),
    "packages.files": (),
    "packages.python": ("packages.files", "platform.cpu", "platform.system"),
    "packages.cntk": ("packages.files",),
    "variables.hooks": ("packages.files",),
    "source.link": (),
    "variables.pythonpath": ("packages.python", "source.link"),
    "variables.usersite": ("packages.python",),
    "libraries.resolve": ("packages.cntk", "source.link"),
    "libraries.stack": ("libraries.resolve",),
    "libraries.loaded": (
        *("libraries.stack", "packages.python", "variables.pythonpath", "variables.usersite"),
    ),
    "libraries.openmp": ("libraries.loaded",),
    "gpu.cublas": ("libraries.resolve",),
    "cntk.import": ("libraries.openmp",),
    "cpu.tuning": ("cntk.import",),
    "mpi.launcher": ("libraries.resolve",),
    "jupyter.kernel": (),
    "cntk.training": ("cntk.import", "variables.hooks"),
    "activation.record": (),
}
LINUX_ONLY = ("gpu.lock", "gpu.cublas", "libraries.stack")
# These have a module of their own in checks/windows/.
OWN_ON_WINDOWS = (
    "platform.system",
    "libraries.resolve",
    "libraries.loaded",
    "cpu.tuning",
    "mpi.launcher",
)


def examine(environment: Environment) -> tuple[dict[str, Finding], Facts]:
    with ThreadPoolExecutor(8) as pool:
        try:
            facts = Facts(environment, pool)
            return _judge(facts), facts
        except KeyboardInterrupt:
            process.stop_probes()
            raise


def _judge(facts: Facts) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    causes: dict[str, str] = {}
    for name, earlier in CHECKS.items():
        if cause := next((causes[other] for other in earlier if other in causes), None):
            findings[name], causes[name] = Finding("skip", f"waits for {cause}"), cause
        else:
            findings[name] = _run(name, facts)
            if findings[name].status == "fail":
                causes[name] = name
    return findings


def _run(name: str, facts: Facts) -> Finding:
    if host.WINDOWS and name in LINUX_ONLY:
        return Finding("skip", "this concerns Linux only")
    package = "cntk_env.doctor.checks" + ".windows" * (host.WINDOWS and name in OWN_ON_WINDOWS)
    try:
        module = importlib.import_module(f"{package}.{name.replace('.', '_')}")
        finding: Finding = module.check(facts)
    except Exception as error:
        return Finding("crash", f"the check itself failed: {type(error).__name__}: {error}")
    return finding
