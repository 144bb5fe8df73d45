"""Conda environments."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.environments import registry
from cntk_env.environments.base import UNFINISHED, Environment, require_vacant
from cntk_env.errors import CntkEnvError
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import files
from cntk_env.system.progress import step


class CondaEnvironment(Environment):
    def own_variables(self) -> dict[str, str]:
        name = self.prefix.name if self.prefix.parent.name == "envs" else str(self.prefix)
        users: dict[str, str] = {}
        state = self.prefix.glob("conda-meta/state")  # `conda env config vars` writes it
        for path in (*sorted(self.prefix.glob("etc/conda/env_vars.d/*")), *state):
            try:
                stored = files.read_json(path)
                users |= stored.get("env_vars", {}) if path.parent.name == "conda-meta" else stored
            except (AttributeError, TypeError, ValueError):
                raise CntkEnvError(f"{path} does not hold a table of variables") from None
        users = {key: str(value) for key, value in users.items() if value != "***unset***"}
        return users | {"CONDA_PREFIX": str(self.prefix), "CONDA_DEFAULT_ENV": name}

    def installed_files(self) -> set[Path] | None:
        is_unfinished = (self.prefix / UNFINISHED).exists()
        if not is_unfinished and ("conda" in self.packages or not self.packages or not self.stack):
            return None
        names = [".messages.txt"]  # from a package's post-link script
        if is_unfinished:
            names += _files_of_cached_packages(self.site_packages or Path())
        else:
            names += [name for p in self.packages.values() for name in p.record.get("files", [])]
        return {*self.prefix.glob("conda-meta/*"), *(self.prefix / name for name in names)}

    def former_prefix(self) -> Path | None:
        for path in self.prefix.glob("lib/pkgconfig/python-*.pc"):
            found = re.search(r"^prefix=(.*)", path.read_text("utf-8", "surrogateescape"), re.M)
            return Path(found[1]) if found and not os.path.exists(found[1]) else None
        return None


def _listed_files(info: Path) -> Iterator[str]:
    """The oldest packages have only the first list, and the newest only the second."""
    for listing in info.glob("files"):
        yield from listing.read_text("utf-8").splitlines()
    for listing in info.glob("paths.json"):
        yield from (entry["_path"] for entry in files.read_json(listing)["paths"])


def _files_of_cached_packages(site_packages: Path) -> Iterator[str]:
    """An installer that was stopped has linked files that no record lists, but its cache does."""
    home = Home.locate()
    client = clients.users_client(home)
    for cache in [*(client.cache_folders() if client else []), home / "pkgs"]:
        for folder, subfolders, _names in os.walk(cache):
            if "info" not in subfolders:
                continue
            subfolders.clear()
            for name in _listed_files(Path(folder, "info")):
                root, _, rest = name.partition("/")  # these two are of noarch packages
                places = {"site-packages": site_packages, "python-scripts": Path("bin")}
                yield str(places[root] / rest) if root in places else name
            for link in Path(folder).glob("info/link.json"):
                points = files.read_json(link).get("noarch", {}).get("entry_points") or []
                yield from ("bin/" + point.partition("=")[0].strip() for point in points)


def create(
    home: LockedHome,
    client: clients.Client,
    prefix: Path,
    specs: Sequence[str],
    pip_specs: Sequence[str] = (),
) -> Environment:
    """An unfinished environment is completed by linking every package over it again."""
    require_vacant(prefix)
    (prefix / "conda-meta").mkdir(parents=True, exist_ok=True)
    (prefix / UNFINISHED).touch()
    for record in [*prefix.glob("conda-meta/*.json"), prefix / "conda-meta/history"]:
        record.unlink(missing_ok=True)
    clients.prepare_prefix(prefix)
    client.install(prefix, specs, home.new_log("create"), [(home / "channel").as_uri()])
    if pip_specs:
        with step("Adding the tutorials' packages with pip"):
            # The last releases for an old Python often have no wheel, and Windows has no compiler.
            clients.run_pip(home, prefix, ["install", "--prefer-binary", *pip_specs])
    registry.set_registered(prefix, True)
    (prefix / UNFINISHED).unlink()
    return CondaEnvironment(prefix)


@contextmanager
def staged(
    home: LockedHome, variant: Variant, full: bool, more: Sequence[str] = ()
) -> Iterator[Environment]:
    """Installs a built stack for a moment."""
    client = toolchain.client(home).unlisted()
    with tempfile.TemporaryDirectory(dir=home / "work") as folder:
        prefix = Path(folder)
        clients.prepare_prefix(prefix)
        with step(f"Staging {variant.stack} for Python {variant.python}"):
            channels = [(home / "channel").as_uri()]
            client.install(prefix, [*variant.specs(full), *more], home.new_log("stage"), channels)
        registry.set_registered(prefix, False)
        yield CondaEnvironment(prefix)
