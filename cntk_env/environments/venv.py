"""Virtual environments: creating one with a stack's wheels in it."""

import os
import re
import shlex
import zipfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.environments import registry
from cntk_env.environments.base import UNFINISHED_VENV, Environment, require_vacant
from cntk_env.environments.contents import Contents
from cntk_env.environments.interpreters import Interpreter
from cntk_env.environments.venv_layout import lay_out
from cntk_env.state import clients
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import files, host
from cntk_env.system.progress import step

# It lists what the environment has that no wheel does: its Python and its activation scripts.
VENV_FILES, FORMAT = "etc/cntk/venv.json", 1
MADE_BY_VIRTUALENV = ["bin/*activate*", "bin/python*", "pyvenv.cfg", ".gitignore", "CACHEDIR.TAG"]
MADE_BY_VIRTUALENV += ["lib64", "lib/*/site-packages/*virtualenv*"]


class VirtualEnvironment(Environment):
    def own_variables(self) -> dict[str, str]:
        return {"VIRTUAL_ENV": str(self.prefix)}

    @cached_property
    def settings(self) -> dict[str, str]:
        texts = (os.fsdecode(path.read_bytes()) for path in self.prefix.glob("pyvenv.cfg"))
        return dict(re.findall(r"(?m)^(\S+) *= *(.*?)\r?$", "".join(texts)))

    @cached_property
    def provider(self) -> Contents:
        sees_base = self.settings.get("include-system-site-packages") == "true"
        if not sees_base or Contents(self.prefix).release:
            return self
        home = Path(self.settings["home"])
        return Contents(home.parent if home.name == "bin" else home)

    def former_prefix(self) -> Path | None:
        for script in self.prefix.glob("bin/activate"):
            found = re.search(r"VIRTUAL_ENV=(['\"]?/.*)", os.fsdecode(script.read_bytes()))
            former = Path(shlex.split(found[1])[0]) if found else self.prefix
            return None if former.exists() else former
        return None

    def package_files(self) -> set[Path]:
        return super().package_files() | {
            x.relative_to(self.prefix) for x in _skeleton(self.prefix)
        }

    def installed_files(self) -> set[Path] | None:
        if (self.prefix / UNFINISHED_VENV).exists():  # pip writes a wheel's RECORD last
            names = _data_of_wheels(Home.locate() / "wheels")
            packages = self.prefix.glob(host.SITE_PACKAGES + "/**/*")
            return {*_skeleton(self.prefix), *packages, *(self.prefix / name for name in names)}
        if not self.stack or not (self.prefix / VENV_FILES).exists():
            return None
        listed = files.read_versioned(self.prefix / VENV_FILES, FORMAT)["files"]
        return {self.prefix / name for name in listed}


def _data_of_wheels(folder: Path) -> Iterator[str]:
    for wheel in folder.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            yield from (name.partition(".data/data/")[2] for name in archive.namelist())


def _skeleton(prefix: Path) -> list[Path]:
    made = [path for pattern in MADE_BY_VIRTUALENV for path in prefix.glob(pattern)]
    return made + [p for p in (*prefix.glob("lib/*"), *prefix.glob("lib/*2.7/*")) if p.is_symlink()]


def record_venv(prefix: Path) -> None:
    """Marks the environment as finished."""
    names = sorted(str(path.relative_to(prefix)) for path in _skeleton(prefix))
    files.write_json(prefix / VENV_FILES, {"format": FORMAT, "files": names})
    (prefix / UNFINISHED_VENV).unlink()


def create(
    home: LockedHome, prefix: Path, python: Interpreter, variant: Variant, specs: Sequence[str]
) -> Environment:
    """Our own specs come from home's wheelhouse. An unfinished environment is completed."""
    require_vacant(prefix)
    files.write_atomically(prefix / UNFINISHED_VENV, "")
    pins = [spec for spec in specs if spec.startswith("cntk-")]
    with step(f"Creating {prefix} with pip"):
        lay_out(home, prefix, python, variant.released_by_microsoft)
        options = ["--no-index", "--force-reinstall", "-f", (home / "wheels").as_uri()]
        clients.run_pip(home, prefix, ["install", *options, *pins])
        others = [spec for spec in specs if spec not in pins]
        clients.run_pip(home, prefix, ["install", "--prefer-binary", *others])
    record_venv(prefix)
    registry.add_venv(home, prefix)
    return VirtualEnvironment(prefix)


def extras(variant: Variant, full: bool, keras: bool = False) -> list[str]:
    """Names what comes from the package index. --full takes the conda environment's versions."""
    versions = variant.python_entry.full_versions if full else {}
    others = ("numpy", "scipy", "graphviz")  # PyPI's graphviz is not the program
    # conda-forge has built some releases for a Python that PyPI's files of them refuse.
    specs = ["ipykernel", *(f"{n}<={v}" for n, v in versions.items() if n not in others)]
    for_keras = ["pyyaml<6", "h5py<3"] if variant.released_by_microsoft else ["pyyaml", "h5py"]
    return specs + ["six", *for_keras[: 1 if full else 2]] * (full or keras)
