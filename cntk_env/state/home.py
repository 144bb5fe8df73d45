"""CNTK_ENV_HOME, the folder that holds the tool's state."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from cntk_env.errors import CntkEnvError
from cntk_env.system import files, host

FORMAT = 1
FOLDERS = ["toolchain", "sources", "channel", "envs", "pkgs", "work", "logs", "checks", "runners"]
FOLDERS += ["wheels", "interpreters", "kernels", "venvs.json", "colleague.json"]


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> "Home":
        """The activation hook's first-check.sh follows the same rule."""
        usual = user_data_path("cntk-env", appauthor=False)
        return cls(Path(os.environ.get("CNTK_ENV_HOME") or usual).absolute())

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    @property
    def toolchain_python(self) -> Path:
        return host.python_in(self / "toolchain")

    def claim(self) -> "Home":
        """This precedes any write: the folders here get emptied, so they have to be ours."""
        marker = self / "cntk-env.json"
        taken = [name for name in FOLDERS if (self / name).exists()]
        if (self / "channel/cntk-env.json").exists():  # copied from the machine that built it
            taken.remove("channel")
        if marker.exists():
            files.read_versioned(marker, FORMAT)
        elif taken:
            raise CntkEnvError(
                f"{self / taken[0]} was not made by cntk-env; set CNTK_ENV_HOME to another folder"
            )
        else:
            files.write_json(marker, {"format": FORMAT})
        return self

    @contextmanager
    def locked(self) -> Iterator["LockedHome"]:
        if (self / "channel").exists() and not os.access(self.path, os.W_OK):
            raise CntkEnvError(
                f"{self.path} is not yours to write to. To take packages from it, unset "
                f"CNTK_ENV_HOME and run `{host.quote('cntk-env', 'channel', 'use', self.path)}`"
            )
        with files.lock(self.claim() / "lock", "Waiting for another cntk-env to finish ..."):
            (self / "work").mkdir(exist_ok=True)
            yield LockedHome(self.path)

    @contextmanager
    def runners_locked(self, for_cleaning: bool = False) -> Iterator[None]:
        """Keeps `clean` away from what a running command uses. Take it before `locked`."""
        if not os.access(self.claim().path, os.W_OK):  # a shared folder, which we cannot clean
            yield
            return
        waiting = "Waiting for another cntk-env to finish ..."
        with files.lock(self / "runners.lock", waiting, shared=not for_cleaning):
            yield

    def new_log(self, name: str) -> Path:
        (self / "logs").mkdir(exist_ok=True)
        return self / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{name}.log"


class LockedHome(Home):
    """Whoever has this value may change the toolchain, the caches, the sources and the channel."""
