"""Links a conda environment's packages again, even if its channel has moved or is gone."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.request import url2pathname

from cntk_env import environments
from cntk_env.channel import dependencies
from cntk_env.environments.base import Environment
from cntk_env.environments.contents import Package
from cntk_env.state import toolchain
from cntk_env.state.home import Home, LockedHome


@contextmanager
def _records_aside(environment: Environment, names: set[str]) -> Iterator[None]:
    """conda passes over what is recorded as installed.

    If we are killed, the doctor still finds the records in this folder.
    """
    aside = environment.prefix / "conda-meta/cntk-env-aside"
    aside.mkdir(exist_ok=True)
    try:
        for name, package in environment.packages.items():
            if name in names or name == "pip":  # micromamba would run pip, on a broken Python
                package.record_file.replace(aside / package.record_file.name)
        yield
    finally:
        for record in list(aside.iterdir()):
            name = record.name.rsplit("-", 2)[0]
            if any(new.name.rsplit("-", 2)[0] == name for new in aside.parent.glob("*.json")):
                record.unlink()
            else:
                record.replace(aside.parent / record.name)
        aside.rmdir()


def _address(home: Home, package: Package) -> str | None:
    """Finds this very build: where it came from, or else in the channel as it is now."""
    url: str = package.record["url"]
    if not url.startswith("file:"):
        return url
    path = Path(url2pathname(url.removeprefix("file:").removeprefix("//")))
    places = [path.parent.parent, home / "channel", home / "channel" / dependencies.FOLDER]
    found = (place / path.parent.name / path.name for place in places)
    return next((file.as_uri() for file in found if file.exists()), None)


def reinstall(home: LockedHome, environment: Environment, packages: Sequence[Package]) -> None:
    """A package of ours whose file is gone is built again. No other package is changed."""
    from cntk_env.channel.build import build

    addresses = {package: _address(home, package) for package in packages}
    urls, lost = list(filter(None, addresses.values())), [p for p in packages if not addresses[p]]
    client, log = toolchain.client(home), home.new_log("restore")
    if urls:
        with _records_aside(environment, {p.name for p in packages if p not in lost}):
            client.install_exactly(environment.prefix, urls, log)
    if lost:
        variant = environment.variant
        ours = {p.name for p in lost if "/dependencies/" not in p.record["url"]}
        build(home, [(name, variant) for name in (variant.stack, *ours)])
        specs = [package.name if package.name in ours else package.pin for package in lost]
        aside = _records_aside(environments.at(environment.prefix), {p.name for p in lost})
        # A file that was changed in place is changed in the client's cache too.
        with aside, tempfile.TemporaryDirectory(dir=home / "work") as cache:
            fresh = replace(client, settings={**client.settings, "CONDA_PKGS_DIRS": cache})
            fresh.install(environment.prefix, specs, log, [(home / "channel").as_uri()])
