"""The activation hooks run, and have run if the environment is active."""

from cntk_env import process
from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding


def check(facts: Facts) -> Finding:
    folder = facts.prefix / "etc/conda/activate.d"
    if facts.hooks.status != 0:
        message = f"activation breaks off: a script in {folder} {facts.hooks.failure}"
        return Finding("fail", message, process.quote("dir", folder))
    if "cntk-activate" not in facts.environment.packages:
        return Finding("skip", "our hooks are not installed")
    if not facts.is_active:
        return Finding("ok", "installed; the environment is not active")
    ours = (facts.prefix / "Library/lib/cntk/python").resolve()
    if ours in (entry.resolve() for entry in paths.entries(facts, "PYTHONPATH")):
        return Finding("ok", "PYTHONPATH is set")
    return Finding(
        "warn",
        "the environment is active, but PYTHONPATH lacks its folder: the hooks did not run, or "
        "the variable was replaced. CNTK loads anyway; cntk_check does not",
        process.quote("call", folder / "cntk.bat"),
    )
