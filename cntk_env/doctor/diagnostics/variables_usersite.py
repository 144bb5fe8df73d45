"""Packages that `pip install --user` left for this Python."""

from pathlib import Path

from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host

AFTER = ["packages.python"]
NEEDS = ["imported"]


def check(facts: Facts) -> Finding:
    search, user = facts.answers["path"], facts.answers["user_site"]
    names = paths.modules_in(Path(user)) if user in search else []
    if not names:
        return Finding("ok", "your own site-packages shadows nothing")
    earlier = (Path(entry) for entry in search[: search.index(user)])
    if any(
        entry.resolve() == (facts.environment.site_packages or entry).resolve() for entry in earlier
    ):
        return Finding("ok", f"{user} has {list_briefly(names)}, but the environment's come first")
    opted_out = "CNTK_ENV_USER_SITE" in facts.variables
    return Finding(
        "warn" if "version" in facts.answers else "fail",
        f"{user} has {list_briefly(names)}, which is imported in place of the environment's",
        host.unset("CNTK_ENV_USER_SITE") if opted_out else host.export("PYTHONNOUSERSITE", "1"),
    )
