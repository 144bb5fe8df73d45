"""Tries each of a project's packages. One that fails is moved to the nearest version that works."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from cntk_env import environments
from cntk_env.environments.base import Environment
from cntk_env.modernizing import project as modernizing
from cntk_env.projects import dating, folder, trial, well_known
from cntk_env.projects.installing import Installer
from cntk_env.system import host
from cntk_env.system.progress import step

# Months from the project's day. Earlier ones come last: its code may use a name that was removed.
STEPS = (3, 6, 12, 18, 24, 36, 48, 72, -6, -12, -24, -36)
LACKS_A_LIBRARY = re.compile(r"\.so[.\d]*: cannot open shared")
LACKS_A_MODULE = re.compile(r"No module named '?(\w+)'?$")


@dataclass
class Report:
    working: list[str] = field(default_factory=list)  # packages, by their import
    repairs: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


class Repairer:
    def __init__(self, installer: Installer) -> None:
        self.installer, self.code = installer, installer.project.survey.code
        self.report = Report()

    @property
    def _environment(self) -> Environment:
        return environments.at(self.installer.prefix)

    def _failures(self, root: str) -> dict[str, str]:
        return trial.failures(self._environment, self.code, root)

    def _version_from_pip(self, root: str) -> tuple[str, str] | None:
        """Gives the name and the version of a well-known package that we may replace."""
        name = canonicalize_name(well_known.package_of(root) or "")
        found = [each for each in self._environment.named(name) if each.from_pip]
        is_free = name not in ("numpy", "scipy") and not self.installer.has_hashes
        return (name, found[0].version) if found and is_free else None

    def _other_versions(self, name: str, present: str) -> Iterator[str]:
        installer, seen = self.installer, {Version(present)}
        for months in STEPS:
            day = min(installer.plan.day + timedelta(30 * months), date.today())
            options = installer.project.pip_options
            found = dating.limits(installer.home, [name], installer.plan.python, day, options)
            if name in found and Version(found[name]) not in seen:
                seen.add(Version(found[name]))
                yield found[name]

    def _add_what_it_forgot(self, root: str, failures: dict[str, str]) -> dict[str, str]:
        """An old package does not always ask for all that it needs."""
        for found in filter(None, map(LACKS_A_MODULE.search, list(failures.values()))):
            name = well_known.package_of(found[1]) if found[1] != root else None
            if name and not self.installer.has_hashes and self.installer.add(name):
                self.report.repairs.append(f"added {name}, which {root} needs")
                return self._failures(root)
        return failures

    def _repair(self, root: str) -> dict[str, str]:
        """Returns the failures that remain. If no version is better, the first one is put back."""
        failures = self._add_what_it_forgot(root, self._failures(root))
        installed = self._version_from_pip(root)
        if not failures or not installed or LACKS_A_LIBRARY.search(str(failures)):
            return failures
        (name, present), (what, why) = installed, next(iter(failures.items()))
        with step(f"Looking for a version of {name} that works"):
            for version in self._other_versions(name, present):
                if self.installer.add(f"{name}=={version}") and not self._failures(root):
                    cause = f"with that, {what} failed with {why}"
                    self.report.repairs.append(f"took {name} {version} for {present}: {cause}")
                    return {}
            self.installer.add(f"{name}=={present}")
        return failures

    def _advice(self, root: str, why: str) -> str:
        prefix = self.installer.prefix
        pip = host.quote("cntk-env", "run", "-p", prefix, "--", "pip", "install")
        if root == "cntk":
            return "change the script"
        if LACKS_A_LIBRARY.search(why):
            return "install that library with your system's package manager"
        if self._version_from_pip(root):
            return "no version that we tried is better, so change the script"
        if (lacking := LACKS_A_MODULE.search(why)) and not well_known.package_of(lacking[1]):
            return f"we do not guess which package that is. If you know, run: {pip} NAME"
        return "name another version in the project's requirements, and run this command again"

    def run(self) -> Report:
        needed = {each.root for each in self.code.needed}
        # A package that others need is tried first, and tried even if only they import it.
        present = [x for x in trial.tried_for_others() if self._version_from_pip(x)]
        roots = list(dict.fromkeys([*present, *sorted(needed)]))
        with step("Trying the project's packages"), ThreadPoolExecutor(host.processors()) as pool:
            attempt = partial(trial.failures, self._environment, self.code)
            found = dict(zip(roots, pool.map(attempt, roots), strict=True))
        for root in roots:
            # A repair may have changed what the others stand on.
            failures = self._repair(root) if found[root] or self.report.repairs else {}
            self.report.working += [root] * (root in needed and not failures)
            for what, why in failures.items():
                what = what if what != trial.WORK else f"a trial of {root}"
                self.report.failures.append(f"{what} fails with {why}; {self._advice(root, why)}")
        self.report.working.sort()
        return self.report


def of_the_betas(root: Path) -> list[str]:
    """Says so if the project's code needs to be modernized."""
    changed = modernizing.Project(root, folder.own_sources(root)[0]).modernize().changed
    if not changed:
        return []
    where = f"{changed[0].path.relative_to(root)}{' and others' * (len(changed) > 1)}"
    command = host.quote("cntk-env", "modernize", root, "--write")
    return [f"there is code for a beta of CNTK 2.0 in {where}; run: {command}"]
