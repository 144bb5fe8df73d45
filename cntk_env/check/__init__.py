"""Proof that an environment trains."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from cntk_env.system import process
from cntk_env.system.protocol import Command


class Checkable(Protocol):
    """What a check needs of an environment. Those of environments/ have it all."""

    @property
    def prefix(self) -> Path: ...
    @property
    def device(self) -> str: ...
    @property
    def cuda(self) -> str: ...
    @property
    def library_folders(self) -> list[Path]: ...  # CNTK's own libraries are in the first
    @property
    def title(self) -> str: ...
    @property
    def release(self) -> str | None: ...
    @property
    def python_version(self) -> str | None: ...
    @property
    def import_folders(self) -> list[Path]: ...  # CNTK is in the last
    @property
    def installed_at(self) -> float: ...  # when its stack was installed; 0 if it has none
    @property
    def pins(self) -> list[str]: ...  # NAME=VERSION=BUILD of each conda package
    def command(self, program: str, *arguments: str | Path) -> list[str | Path]: ...
    def run_inside(
        self, command: Command, limit: float, variables: Mapping[str, str], cwd: str | None = None
    ) -> process.Outcome: ...
