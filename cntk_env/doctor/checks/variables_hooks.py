"""The activation hooks run, and have run if the environment is active."""

from cntk_env import process
from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding


def check(facts: Facts) -> Finding:
    folder = facts.prefix / "etc/conda/activate.d"
    if facts.hooks.status != 0:
        return Finding(
            "fail",
            f"activation breaks off: a script in {folder} {facts.hooks.failure}",
            process.quote("ls", "-l", folder),
        )
    if "cntk-activate" not in facts.environment.packages:
        return Finding("skip", "our hooks are not installed")
    if not facts.is_active:
        return Finding("ok", "installed; the environment is not active")
    ours = facts.environment.library_folders[0].resolve()
    if ours in (entry.resolve() for entry in paths.entries(facts, "LD_LIBRARY_PATH")):
        return Finding("ok", "LD_LIBRARY_PATH and PYTHONPATH are set")
    return Finding(
        "warn",
        "the environment is active, but LD_LIBRARY_PATH lacks its folder: the hooks did not run, "
        "or the variable was replaced. CNTK loads anyway; a plug-in of your own may not",
        process.quote(".", folder / "cntk.sh"),
    )
