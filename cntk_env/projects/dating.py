"""Settles a project's own time, and asks pip which releases there were by then."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

from cntk_env import catalog
from cntk_env.state import clients
from cntk_env.state.home import Home
from cntk_env.system import process

# Before the first day, few packages had wheels for that Python. After the last, they began to drop
# it without saying so.
TIMES_OF_PYTHONS = {
    "2.7": (date(2017, 6, 1), date(2020, 4, 20)),
    "3.5": (date(2017, 6, 1), date(2020, 9, 13)),
    "3.6": (date(2017, 6, 1), date(2021, 12, 23)),
}
YEARS_OF_GRACE = 3  # for a package whose first usable release came after the day


def last_commit(folder: Path) -> date | None:
    """With no protocol allowed, nothing in the repository's settings can make git run a program."""
    if not shutil.which("git"):
        return None
    command = ["git", "-C", str(folder), "rev-list", "--timestamp", "-1", "HEAD", "--", "."]
    words = process.probe(command, 60, os.environ | {"GIT_ALLOW_PROTOCOL": ""}).stdout.split()
    return date.fromtimestamp(int(words[0])) if words else None


def within_the_time_of(python: str, day: date) -> date:
    """Python 3.10 came out in October 2021, and each later one a year after the one before."""
    spring_after = date(2012 + int(python.partition(".")[2]), 4, 1)
    first, last = TIMES_OF_PYTHONS.get(python, (spring_after, date.max))
    return min(max(day, first), last)


def limits(
    home: Home, names: Iterable[str], python: str, day: date, pip_options: Sequence[str]
) -> dict[str, str]:
    """Gives each name's latest version of that day. An index that has no dates gives none."""
    command: list[str | Path] = [home.toolchain_python, "-s", "-m", "pip", "index"]
    command += ["versions", "--json", "--python-version", f"{python}.99"]  # 3.6 would mean 3.6.0
    command += ["--abi", catalog.load().pythons[python].abi]
    command += [option for option in pip_options if option != "--require-hashes"]

    def latest(name: str) -> str | None:
        for years in range(YEARS_OF_GRACE + 1):
            before = f"--uploaded-prior-to={day + timedelta(1 + 365 * years)}T00:00:00Z"
            outcome = process.probe([*command, before, name], 120, clients.child_environment())
            if outcome.status == 0:
                return str(json.loads(outcome.stdout)["latest"])
        return None

    listed = list(names)
    with ThreadPoolExecutor(4) as pool:
        found = dict(zip(listed, pool.map(latest, listed), strict=True))
    return {name: version for name, version in found.items() if version}
