"""Jupyter kernel specs in the user's data folder, for a Jupyter outside the environment."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

from cntk_env.environments.base import INSIDE, ON_THE_CPU, Environment
from cntk_env.errors import CntkEnvError
from cntk_env.system import files, host

FORMAT = 2  # format 1 ran `cntk-env kernel-start` itself, which VS Code cannot
LAUNCHER = "cntk_kernel"
MARK = "cntk-env"  # our key in a spec's metadata


@dataclass(frozen=True)
class Kernel:
    folder: Path
    title: str
    prefix: Path
    format: int = FORMAT

    @property
    def is_orphan(self) -> bool:
        return not host.python_in(self.prefix).exists()


def _root() -> Path:
    return Path(jupyter_data_dir(), "kernels")


def _read(folder: Path) -> Kernel | None:
    """Returns None for anyone else's kernel, whatever state it is in."""
    with suppress(OSError, CntkEnvError, LookupError, TypeError):
        spec = files.read_json(folder / "kernel.json")
        ours = spec["metadata"][MARK]
        return Kernel(folder, spec["display_name"], Path(ours["prefix"]), ours["format"])
    return None


def installed() -> list[Kernel]:
    return [kernel for kernel in map(_read, sorted(_root().glob("cntk-*"))) if kernel]


def of(prefix: Path) -> list[Kernel]:
    return [kernel for kernel in installed() if kernel.prefix.resolve() == prefix.resolve()]


def install(environment: Environment, is_for_the_cpu: bool | None = None) -> Kernel:
    """With None, a kernel that exists stays for the device that it was for."""
    prefix = environment.prefix
    tool = prefix / host.TOOL
    if not environment.stack or not tool.exists():
        raise CntkEnvError(f"{prefix} lacks our stack or its cntk-env, which starts the kernel")
    # The hash keeps environments of the same name apart.
    name = re.sub(r"[^a-z0-9._-]+", "-", prefix.name.lower()).removeprefix("cntk-")
    digest = hashlib.sha256(os.fsencode(prefix.resolve())).hexdigest()[:8]
    folder = _root() / f"cntk-{name}-{digest}"
    if (folder / "kernel.json").exists() and not _read(folder):
        raise CntkEnvError(f"the kernel {folder} is not one of cntk-env's, and was left as it is")

    taken = {kernel.title for kernel in installed() if kernel.folder != folder}
    titles = (environment.title + end for end in ("", f" [{prefix.name}]", f" [{prefix}]"))
    title = next(title for title in titles if title not in taken)
    version, argv = FORMAT, [str(environment.python), "-E", "-m", LAUNCHER, "-f"]
    try:
        launcher = (environment.site_packages or prefix) / f"{LAUNCHER}.py"
        if not launcher.exists():  # the conda stacks bring it
            files.write_atomically(launcher, (INSIDE / launcher.name).read_text("utf-8"))
    except OSError:  # a read-only environment of an earlier release
        version, argv = 1, [str(tool), "kernel-start", "--prefix", str(prefix)]
    spec = files.read_json(folder / "kernel.json") if _read(folder) else {"metadata": {}}
    spec |= {"argv": [*argv, "{connection_file}"], "display_name": title, "language": "python"}
    spec["metadata"][MARK] = {"format": version, "prefix": str(prefix)}
    if is_for_the_cpu is not None:
        own = {
            name: value
            for name, value in spec.pop("env", {}).items()
            if ON_THE_CPU.get(name) != value
        }
        spec["env"] = own | (ON_THE_CPU if is_for_the_cpu else {})
    files.write_json(folder / "kernel.json", spec)
    return Kernel(folder, title, prefix, version)


def remove(kernel: Kernel) -> None:
    (kernel.folder / "kernel.json").unlink(missing_ok=True)
    with suppress(OSError):  # the user has added a logo, say
        kernel.folder.rmdir()


def variables(servers: Mapping[str, str]) -> dict[str, str]:
    """Returns the server's variables, less those that point at another Python or another CNTK."""

    def foreign(entry: Path) -> bool:
        return (
            not {"site-packages", "dist-packages"}.isdisjoint(entry.parts)
            or any(os.path.exists(entry / name) for name in ("os.py", "cntk", "numpy"))
            or any(entry.glob("libCntk.*"))
        )

    result = {name: value for name, value in servers.items() if name != "PYTHONHOME"}
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        entries = result.pop(name, "").split(os.pathsep)
        if kept := [entry for entry in entries if entry and not foreign(Path(entry))]:
            result[name] = os.pathsep.join(kept)
    return result | {"CNTK_ENV_SKIP_CHECK": "1"}
