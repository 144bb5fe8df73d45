"""What every kind of environment can do: run a command inside, and be removed."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from cntk_env import catalog
from cntk_env.environments import registry, replacement
from cntk_env.environments.contents import Contents
from cntk_env.errors import CntkEnvError
from cntk_env.system import files, host, process, trees
from cntk_env.system.progress import say
from cntk_env.system.protocol import Command

INSIDE = catalog.PACKAGE / "inside"
ON_THE_CPU = {"CNTK_ENV_CPU": "1", "CUDA_VISIBLE_DEVICES": host.NO_CARDS}  # even for `gpu(0)`
# One of these is present from before the first package is installed until after the last.
UNFINISHED, UNFINISHED_VENV = "conda-meta/cntk-env-unfinished", "etc/cntk/unfinished"
COPY_MARK = ".cntk-env-draft"  # in a copy that an upgrade works on, it names the real place
LOCK = "etc/cntk/lock"
HOOKS_LIMIT = 20  # seconds
# `source link` makes the first a symbolic link with the second as its text. So we know it as ours.
PROGRAM, TO_THE_LINKED_PROGRAM = "bin/cntk", "../etc/cntk/source-program"


def is_environment(prefix: Path) -> bool:
    marks = ("conda-meta", "pyvenv.cfg", UNFINISHED_VENV, host.SITE_PACKAGES)
    return os.access(prefix, os.X_OK) and any(any(prefix.glob(mark)) for mark in marks)


def is_unfinished(prefix: Path) -> bool:
    return any((prefix / mark).exists() for mark in (UNFINISHED, UNFINISHED_VENV))


def is_copy(prefix: Path) -> bool:
    mark = prefix / COPY_MARK
    return mark.exists() and mark.read_bytes() != bytes(prefix.resolve())


def require_vacant(prefix: Path) -> None:
    if os.pathsep in str(prefix):
        mark = {";": "semicolon", ":": "colon"}[os.pathsep]
        raise CntkEnvError(f"{prefix} has a {mark}, which PATH cannot hold; choose another folder")
    if is_unfinished(prefix) or not os.path.lexists(prefix):
        return
    if not prefix.is_dir():
        raise CntkEnvError(f"{prefix} exists and is not a folder; choose another place")
    if any(path.is_symlink() or not path.is_dir() for path in prefix.rglob("*")):
        advice = "choose another name with -n, or another folder with -p"
        if Contents(prefix).stack:
            advice += ", or take it away with `cntk-env remove`"
        raise CntkEnvError(f"{prefix} already holds files, and was left as it is; {advice}")


def _without_another_cntk(base: Mapping[str, str]) -> dict[str, str]:
    """Takes out what the activation of any other environment of ours has put in."""
    kept = {n: v for n, v in base.items() if not n.startswith(("VIRTUAL_ENV", "_CNTK_ENV_"))}
    for name in ("LD_LIBRARY_PATH", "PYTHONPATH"):
        if name in kept and (added := base.get(f"_CNTK_ENV_{name}")):
            theirs = added.split(os.pathsep)
            entries = [entry for entry in kept.pop(name).split(os.pathsep) if entry not in theirs]
            kept |= {name: os.pathsep.join(entries)} if entries else {}
    for mark, former in base.items():  # see _cntk_replace in add-paths.sh
        name = mark.removeprefix("_CNTK_ENV_WAS_")
        if name != mark and kept.get(name, "").startswith("cntk-c"):
            del kept[name]
            kept |= {name: former[1:]} if former != "-" else {}
    return kept


class Environment(Contents, ABC):
    @abstractmethod
    def own_variables(self) -> dict[str, str]:
        """Returns what this kind of environment sets on activation, apart from PATH."""

    @abstractmethod
    def installed_files(self) -> set[Path] | None:
        """Lists what its installer put there, apart from pip's files. None if it is not ours."""

    @abstractmethod
    def former_prefix(self) -> Path | None:
        """Returns the folder that its files still name, if it has been moved from there."""

    def variables(self, base: Mapping[str, str]) -> dict[str, str]:
        """Returns the variables as they are when the activation hooks start."""
        folders = [str(self.prefix / folder) for folder in host.PROGRAM_FOLDERS]
        path = os.pathsep.join([*folders, base.get("PATH") or os.defpath])
        fixed = {"PATH": path, "_CNTK_ENV_PREFIX": str(self.prefix)}
        return _without_another_cntk(base) | self.own_variables() | fixed

    def command(self, program: str, *arguments: str | Path) -> list[str | Path]:
        """Returns the command that runs a program of inside/ with this environment's Python."""
        return [self.python, "-B", INSIDE / program, *arguments]

    def run_inside(
        self, command: Command, limit: float, variables: Mapping[str, str], cwd: str | None = None
    ) -> process.Outcome:
        """Runs a probe after activation, with more variables and no first-activation check."""
        try:
            env = {**self.variables(os.environ), "CNTK_ENV_SKIP_CHECK": "1", **variables}
        except CntkEnvError as error:
            return process.Outcome(1, "", str(error), limit)
        return process.probe(host.after_hooks(command), process.probe_limit(limit), env, cwd)

    def activated_variables(self) -> tuple[process.Outcome, dict[str, str]]:
        """Runs the hooks. Returns how that went, and the variables that they have left."""
        outcome = self.run_inside(host.LIST_VARIABLES, HOOKS_LIMIT, {})
        pairs = (entry.partition("=") for entry in outcome.stdout.split("\0") if entry)
        return outcome, {name: value for name, _, value in pairs}

    def become(self, command: Command, base: Mapping[str, str]) -> NoReturn:
        """Activates and becomes the command, so that signals and its status pass straight on."""
        host.become_after_hooks(command, self.variables(base))

    @contextmanager
    def unfinished(self) -> Iterator[None]:
        """If this is cut off, the same `create` takes the folder again."""
        mark = self.prefix / (UNFINISHED if self.packages else UNFINISHED_VENV)
        mark.touch()
        yield
        mark.unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps every other cntk-env from changing it. Take this before the state folder's lock."""
        (self.prefix / LOCK).parent.mkdir(parents=True, exist_ok=True)
        with files.lock(self.prefix / LOCK, f"Waiting for another change of {self.prefix} ..."):
            if replacement.settle(self.prefix):
                say(f"Completed the interrupted upgrade of {self.prefix}.")
            yield

    @property
    def has_linked_program(self) -> bool:
        program = self.prefix / PROGRAM
        return program.is_symlink() and os.readlink(program) == TO_THE_LINKED_PROGRAM

    def require_ours(self) -> None:
        if self.installed_files() is None:
            raise CntkEnvError(
                f"{self.prefix} is not an environment of cntk-env's, and was left as it is; "
                "remove it with the tool that made it"
            )

    def remove(self) -> list[Path]:
        """Deletes what was installed. Returns the other files and the mounts, which stay."""
        self.require_ours()
        with self.locked():
            kept = type(self)(self.prefix)._delete_installed()  # it may have changed meanwhile
        (self.prefix / LOCK).unlink(missing_ok=True)
        with suppress(OSError):  # not empty
            for folder in Path(LOCK).parents:
                (self.prefix / folder).rmdir()
        registry.set_registered(self.prefix, False)
        return sorted(kept)

    def _delete_installed(self) -> list[Path]:
        prefix, owned = self.prefix, self.installed_files() or set()
        owned.update(site / "cntk_kernel.py" for site in self.import_folders)  # see jupyter.py
        owned.update(prefix.glob("lib/cntk/kernels/**/*.fatbin"))  # see gpu/kernels.py
        owned.update(prefix.glob("lib/cntk/kernels/**/limited-registers"))
        owned.update(
            [prefix / COPY_MARK],
            [prefix / PROGRAM] if self.has_linked_program else [],
            prefix.glob("etc/cntk/*"),
            *(found.files for found in self.distributions),
        )
        mounts = trees.mounts_in(prefix)

        def is_installed(path: Path) -> bool:
            if path.suffix == ".pyc":
                return path.parent.name == "__pycache__" or path.with_suffix(".py") in owned
            return path in owned

        # The records go last, so that an interrupted removal can be run again.
        records = {found.metadata for found in self.distributions} | {prefix / "conda-meta"}
        around = {folder for record in records for folder in (record, *record.parents)}
        walk = sorted(
            trees.walk(prefix), key=lambda x: (x[0] in around, x[0] == prefix / "conda-meta")
        )
        kept, trash = [], prefix.parent / trees.TRASH
        for folder, entries in walk:
            for path in set(entries) - {prefix / LOCK}:
                if is_installed(path) and path not in mounts:
                    host.delete(path, trash)
                else:
                    kept.append(path)
            with suppress(OSError):  # not empty
                folder.rmdir()
        with suppress(OSError):  # what is still in use waits for the next removal
            trees.delete(trash)
        return kept
