"""The environment's Python starts."""

from cntk_env.doctor import paths, repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host

AFTER = ["packages.files", "platform.cpu", "platform.system"]
NEEDS = ["imported"]


def check(facts: Facts) -> Finding:
    if "python" in facts.answers:
        return Finding("ok", f"Python {facts.answers['python']}")
    environment, outcome = facts.environment, facts.imported.result()
    if home := facts.variables.get("PYTHONHOME"):
        message = f"PYTHONHOME={home} sends this Python to another's library, so it does not start"
        return Finding("fail", message, host.unset("PYTHONHOME"))
    if foreign := [e for e in paths.entries(facts, "PYTHONPATH") if (e / "os.py").exists()]:
        message = (
            f"PYTHONPATH has another Python's library, {list_briefly(foreign)}, so this one fails"
        )
        return Finding("fail", message, paths.without(facts, "PYTHONPATH", foreign))
    message = f"{environment.python} does not start: it {outcome.failure}"
    if "python" not in environment.packages:
        return Finding("fail", message, "cntk-env create")
    repair = repairs.restore(environment, [environment.packages["python"]], [])
    return Finding("fail", message, facts.fix_command, (repair,))
