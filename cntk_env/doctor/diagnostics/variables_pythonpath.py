"""Entries of PYTHONPATH that shadow the environment's packages."""

from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Status, list_briefly

AFTER = ["packages.python", "source.link"]
NEEDS = ["imported"]


def check(facts: Facts) -> Finding:
    shadows = {
        entry: names
        for entry in paths.entries(facts, "PYTHONPATH")
        if entry != facts.clone
        and not entry.resolve().is_relative_to(facts.prefix.resolve())
        and (names := paths.modules_in(entry))
    }
    if not shadows:
        return Finding("ok", "nothing on it shadows CNTK")
    lines = (
        f"PYTHONPATH has {entry}, whose {list_briefly(names)} shadows the environment's"
        for entry, names in shadows.items()
    )
    wrong_cntk = any("cntk" in names for names in shadows.values())
    status: Status = "fail" if wrong_cntk or "version" not in facts.answers else "warn"
    return Finding(status, "\n".join(lines), paths.without(facts, "PYTHONPATH", list(shadows)))
