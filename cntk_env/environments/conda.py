"""Conda environments: creating one, and putting its packages back."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.environments import registry
from cntk_env.environments.base import UNFINISHED, Environment, require_vacant
from cntk_env.environments.contents import Package
from cntk_env.state import clients, toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import files
from cntk_env.system.progress import step


class CondaEnvironment(Environment):
    def own_variables(self) -> dict[str, str]:
        name = self.prefix.name if self.prefix.parent.name == "envs" else str(self.prefix)
        state = self.prefix / "conda-meta/state"  # `conda env config vars`
        users = files.read_json(state).get("env_vars", {}) if state.exists() else {}
        return {"CONDA_PREFIX": str(self.prefix), "CONDA_DEFAULT_ENV": name, **users}

    def installed_files(self) -> set[Path] | None:
        if "conda" in self.packages or not self.packages or not self.stack:
            return None
        names = [name for p in self.packages.values() for name in p.record.get("files", [])]
        names.append(".messages.txt")  # from a package's post-link script
        return {*self.prefix.glob("conda-meta/*"), *(self.prefix / name for name in names)}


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
            clients.run_pip(home, prefix, ["install", *pip_specs])
    registry.set_registered(prefix, True)
    (prefix / UNFINISHED).unlink()
    return CondaEnvironment(prefix)


def reinstall(home: LockedHome, environment: Environment, packages: Sequence[Package]) -> None:
    """Links these very builds again, and changes no other package."""
    client, urls = toolchain.client(home), [package.record["url"] for package in packages]
    names = {package.name for package in packages}
    # conda passes over what is recorded as installed, and micromamba runs a recorded pip, which a
    # broken Python cannot. If we are killed, the doctor still finds the records in this folder.
    aside = environment.prefix / "conda-meta/cntk-env-aside"
    aside.mkdir(exist_ok=True)
    try:
        for name, package in environment.packages.items():
            if name in names or name == "pip":
                package.record_file.replace(aside / package.record_file.name)
        client.install_exactly(environment.prefix, urls, home.new_log("restore"))
    finally:
        for record in list(aside.iterdir()):
            if (aside.parent / record.name).exists():
                record.unlink()
            else:
                record.replace(aside.parent / record.name)
        aside.rmdir()


@contextmanager
def staged(home: LockedHome, variant: Variant, full: bool) -> Iterator[Environment]:
    """Installs a built stack for a moment."""
    client = toolchain.client(home).unlisted()
    with tempfile.TemporaryDirectory(dir=home / "work") as folder:
        prefix = Path(folder)
        clients.prepare_prefix(prefix)
        with step(f"Staging {variant.stack} for Python {variant.python}"):
            channels = [(home / "channel").as_uri()]
            client.install(prefix, variant.specs(full), home.new_log("stage"), channels)
        registry.set_registered(prefix, False)
        yield CondaEnvironment(prefix)
