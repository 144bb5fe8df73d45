"""Adds a project's own packages to its environment.

The environment's own pip installs them, since today's refuses the metadata of many old wheels.
"""

import re
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from cntk_env import environments
from cntk_env.environments import kernel_needs
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.projects import dating
from cntk_env.projects.plan import NUMERIC, Plan
from cntk_env.projects.reading import Project, Wish
from cntk_env.state import clients
from cntk_env.state.home import Home
from cntk_env.system.progress import step

ROUNDS = 3  # an older release of a dependency may have dependencies of its own


def _is_later(version: str, limit: str) -> bool:
    try:
        return Version(version) > Version(limit)
    except InvalidVersion:
        return False


def _cause(error: CntkEnvError) -> str:
    """Keeps the telling lines of pip's, and the log's path."""
    *lines, last = (line.removeprefix("  | ").strip() for line in str(error).splitlines())
    telling = [line for line in lines if re.match(r"ERROR|\w+Error|Expected sha|Got ", line)]
    return " ".join([*(line[:200] for line in (telling or lines)[-4:]), last])


class Installer:
    def __init__(self, home: Home, environment: Environment, project: Project, plan: Plan) -> None:
        self.home, self.prefix, self.project, self.plan = home, environment.prefix, project, plan
        self.before = self._versions()
        self.wanted = [wish for wish in plan.pip if wish.kind != "constraint"]
        self.pinned = {wish.key for wish in plan.pip if "==" in wish.version or not wish.is_named}
        # numpy and scipy stay, whatever the project's packages would rather have.
        self.fixed = [f"{x}=={self.before[x]}" for x in NUMERIC if x not in self.pinned]
        self.fixed += [wish.line for wish in plan.pip if wish.kind == "constraint"]
        self.fixed += kernel_needs.constraints(environment)
        self.has_hashes = any(wish.hashes for wish in self.wanted)
        self.latest: dict[str, str] = {}  # the last version of each package in the project's time
        self.asked: set[str] = set()

    def _versions(self) -> dict[str, str]:
        return {found.name: found.version for found in environments.at(self.prefix).distributions}

    def _look_up(self, names: set[str]) -> None:
        names = set() if self.has_hashes else names - self.asked - self.pinned - set(self.before)
        self.asked |= names
        python, options = self.plan.python, self.project.pip_options
        self.latest |= dating.limits(self.home, sorted(names), python, self.plan.day, options)

    def _pip(self, lines: list[str], is_dated: bool = True, *more: str) -> str | None:
        """Returns why it failed."""
        dated = [f"{name}<={version}" for name, version in self.latest.items() if is_dated]
        with tempfile.TemporaryDirectory() as name:
            for file, content in (("wanted.txt", lines), ("limits.txt", self.fixed + dated)):
                Path(name, file).write_text("\n".join(content), "utf-8-sig")
            options = ["--prefer-binary", "-r", f"{name}/wanted.txt", "-c", f"{name}/limits.txt"]
            command = ["install", *options, *more, *self.project.pip_options]
            try:
                clients.run_pip(self.home, self.prefix, command, cwd=self.project.folder)
            except CntkEnvError as error:
                return _cause(error)
        return None

    def add(self, line: str) -> bool:
        """Installs one more, or another version. Tells whether pip could."""
        name = canonicalize_name(line.partition("==")[0])
        self._look_up({name})
        if "==" in line:
            self.latest.pop(name, None)
        return not self._pip([line]) or not self._pip([line], False)

    def _add_alone(self, wish: Wish) -> None:
        if self.has_hashes:  # its dependencies have lines of their own
            failure = self._pip([wish.line], False, "--no-deps")
        elif (failure := self._pip([wish.line])) and self.latest:
            failure = self._pip([wish.line], False)
        if failure:
            self.wanted.remove(wish)
            self.plan.unmet.append(f"{wish.text} could not be installed: {failure}")

    def _turn_back(self) -> bool:
        """Replaces the dependencies that are too new. Tells whether there were any."""
        present = self._versions()
        self._look_up(set(present))
        late = [x for x in self.latest if x in present and _is_later(present[x], self.latest[x])]
        lines = [wish.line for wish in self.wanted]
        if late and self._pip(lines + late):
            limits, self.latest = (
                self.latest,
                {x: v for x, v in self.latest.items() if x not in late},
            )
            for name in late:  # some of them are needed as new as they are
                self.latest[name] = limits[name]
                if self._pip([*lines, name]):
                    del self.latest[name]
        return bool(late)

    def run(self) -> None:
        """What cannot be installed is added to the plan's `unmet`."""
        if not self.wanted:
            return
        with step("Adding the project's packages with pip"):
            self._look_up({wish.key for wish in self.wanted if wish.is_named})
            if self._pip([wish.line for wish in self.wanted]):
                for wish in list(self.wanted):
                    self._add_alone(wish)
        with step(f"Taking their dependencies back to {self.plan.day}"):
            for _ in range(ROUNDS):
                if not self._turn_back():
                    break


def exactly(home: Home, prefix: Path, lines: list[str]) -> dict[str, list[str]]:
    """Installs those lines of a lock and no others. Returns their hashes, by NAME==VERSION."""
    hashes = {x: more for x, *more in (line.split(" --hash=") for line in lines) if more}
    # pip takes hashes on every line of a file, or on none.
    for has_hashes in (True, False):
        if chosen := [line for line in lines if (" --hash=" in line) == has_hashes]:
            with tempfile.TemporaryDirectory() as name, step("Adding the lock's packages with pip"):
                Path(name, "lock.txt").write_text("\n".join(chosen), "utf-8-sig")
                options = ["--no-deps", "--prefer-binary", "-r", f"{name}/lock.txt"]
                clients.run_pip(home, prefix, ["install", *options])
    return hashes
