"""The activation hooks run, and have run if the environment is active."""

from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.errors import CntkEnvError
from cntk_env.system import WIN_64, host

AFTER = ["packages.files"]
if host.PLATFORM == WIN_64:
    VARIABLES, ENTRY, AFFECTED = ["PYTHONPATH"], "Library/lib/cntk/python", "cntk_check does not"
    LIST, SOURCE, HOOK = ["dir"], "call", "cntk.bat"
else:
    VARIABLES, ENTRY = ["LD_LIBRARY_PATH", "PYTHONPATH"], "lib/cntk/lib"
    AFFECTED = "a plug-in of your own may not"
    LIST, SOURCE, HOOK = ["ls", "-l"], ".", "cntk.sh"


def check(facts: Facts) -> Finding:
    folder = facts.prefix / "etc/conda/activate.d"
    try:
        facts.environment.own_variables()
    except CntkEnvError as error:
        return Finding("fail", f"it cannot be activated until this file is mended or gone: {error}")
    if facts.hooks.status != 0:
        message = f"activation breaks off: a script in {folder} {facts.hooks.failure}"
        return Finding("fail", message, host.quote(*LIST, folder))
    if "cntk-activate" not in facts.environment.packages:
        return Finding("skip", "our hooks are not installed")
    if not facts.is_active:
        return Finding("ok", "installed; the environment is not active")
    ours = (facts.prefix / ENTRY).resolve()
    if ours in (entry.resolve() for entry in paths.entries(facts, VARIABLES[0])):
        return Finding("ok", f"the hooks have set {' and '.join(VARIABLES)}")
    return Finding(
        "warn",
        f"the environment is active, but {VARIABLES[0]} lacks its folder: the hooks did not run, "
        f"or the variable was replaced. CNTK loads anyway; {AFFECTED}",
        host.quote(SOURCE, folder / HOOK),
    )
