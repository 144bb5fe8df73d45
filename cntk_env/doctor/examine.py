"""Runs the checks of diagnostics/, causes before their consequences."""

import importlib
import pkgutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

from cntk_env.doctor import diagnostics
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.environments.base import Environment
from cntk_env.system import WIN_64, host, process

# The order of the report, by the first word of each check's id. Any other word comes last.
TOPICS = ["platform", "gpu", "packages", "variables", "source", "libraries", "cntk", "cpu", "mpi"]


def all_checks() -> dict[str, ModuleType]:
    """Finds every check, and orders each one after those that it names in AFTER."""
    ordered: dict[str, ModuleType] = {}

    def add(name: str) -> None:
        module = importlib.import_module(f"{diagnostics.__name__}.{name.replace('.', '_')}")
        for earlier in getattr(module, "AFTER", ()):
            add(earlier)
        ordered.setdefault(name, module)

    names = [found.name.partition("_") for found in pkgutil.iter_modules(diagnostics.__path__)]
    for topic, _, rest in sorted(names, key=lambda name: [*TOPICS, name[0]].index(name[0])):
        add(f"{topic}.{rest}")
    return ordered


def examine(environment: Environment) -> tuple[dict[str, Finding], Facts]:
    with ThreadPoolExecutor(8) as pool:
        try:
            facts = Facts(environment, pool)
            return _judge(facts, all_checks()), facts
        except KeyboardInterrupt:
            process.stop_probes()
            raise


def _judge(facts: Facts, checks: dict[str, ModuleType]) -> dict[str, Finding]:
    for module in checks.values():
        for need in getattr(module, "NEEDS", ()):
            getattr(facts, need)  # which starts gathering it
    findings: dict[str, Finding] = {}
    causes: dict[str, str] = {}
    for name, module in checks.items():
        earlier = getattr(module, "AFTER", ())
        if cause := next((causes[other] for other in earlier if other in causes), None):
            findings[name], causes[name] = Finding("skip", f"waits for {cause}"), cause
        else:
            findings[name] = _run(module, facts)
            if findings[name].status == "fail":
                causes[name] = name
    return findings


def _run(module: ModuleType, facts: Facts) -> Finding:
    check: Callable[[Facts], Finding] = module.check
    if host.PLATFORM == WIN_64:
        if getattr(module, "LINUX_ONLY", False):
            return Finding("skip", "this concerns Linux only")
        check = getattr(module, "check_on_windows", check)
    try:
        return check(facts)
    except Exception as error:
        return Finding("crash", f"the check itself failed: {type(error).__name__}: {error}")
