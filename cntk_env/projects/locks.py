"""A lock: an environment.yml with the exact version of all that an environment holds.

Its entry `cntk-env` has what conda's form cannot say: our own choices, and the hashes of conda's
packages. It names no path and no index, and leaves out what only those could supply.
"""

import io
import json
import re
from dataclasses import dataclass, field
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from cntk_env.channel import dependencies
from cntk_env.environments.base import Environment
from cntk_env.environments.contents import Distribution, Package
from cntk_env.errors import CntkEnvError
from cntk_env.projects import origin
from cntk_env.projects.reading import LARGEST
from cntk_env.shipping.wheel_file import LABEL
from cntk_env.system import files, host

KEY, FORMAT = "cntk-env", 1
PIN = re.compile(r"\w[\w.-]*(=[\w.+!]+){1,2}")
TITLE = "# Written by `cntk-env lock`. `cntk-env create --from` this file makes it again.\n"


@dataclass
class Lock:
    release: str
    python: str
    device: str
    cuda: str
    platform: str
    is_virtual: bool
    has_keras: bool
    conda: dict[str, str] = field(default_factory=dict)  # by NAME=VERSION=BUILD, its sha256 or ""
    pip: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)


def _channel_of(package: Package) -> str:
    """Gives the last name in its address, before that of the system."""
    return [*["", "", ""], *str(package.record.get("url") or "").split("/")][-3]


def _line_for(found: Distribution, hashes: list[str]) -> str | None:
    """Gives None for one that came from a file or a folder of this machine."""
    direct = json.loads(PathDistribution(found.metadata).read_text("direct_url.json") or "{}")
    if not direct:
        return " --hash=".join([f"{found.name}=={found.version}", *hashes])
    address = urlsplit(direct["url"])
    if address.scheme == "file":
        return None
    url = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()  # with no password
    if vcs := direct.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    parts = [direct.get("archive_info", {}).get("hash")]
    parts += [f"subdirectory={direct['subdirectory']}"] if "subdirectory" in direct else []
    fragment = "&".join(filter(None, parts))
    return f"{found.name} @ {url}" + f"#{fragment}" * bool(fragment)


def of(environment: Environment) -> tuple[Lock, list[str]]:
    """Also says what it has had to leave out."""
    variant, left_out = environment.variant, []
    has_keras = "cntk-keras" in environment.packages or bool(environment.named("cntk-keras"))
    choices = variant.release, variant.python, variant.device, variant.cuda, host.PLATFORM
    lock = Lock(*choices, not environment.packages, has_keras)
    for package in environment.packages.values():
        if _channel_of(package) in ("conda-forge", dependencies.FOLDER):
            lock.conda[package.pin] = package.record.get("sha256") or ""
        elif not origin.is_built_here(package):
            left_out.append(f"{package.name}, which is not from conda-forge")
    hashes, of_conda = origin.hashes_in(environment), environment.conda_files()
    for found in environment.distributions:
        is_condas = any(found.metadata / name in of_conda for name in ("METADATA", "PKG-INFO"))
        if is_condas or not found.from_pip or LABEL in found.version:
            continue
        line = _line_for(found, hashes.get(f"{found.name}=={found.version}", []))
        lock.pip += [line] if line else []
        left_out += [] if line else [f"{found.name}, which came from a file or a folder"]
    for state in environment.prefix.glob("conda-meta/state"):
        for name, value in files.read_json(state).get("env_vars", {}).items():
            is_a_path = Path(str(value)).is_absolute()
            lock.variables |= {} if is_a_path else {name: str(value)}
            left_out += [f"the variable {name}, which holds a path"] * is_a_path
    return lock, left_out


def text_of(lock: Lock) -> str:
    ours = [f"cntk-{lock.device}-stack={lock.release}", *["cntk-keras"] * lock.has_keras]
    python = [f"python={lock.python}"] * (not any(x.startswith("python=") for x in lock.conda))
    entries: list[Any] = [*ours, *python, *lock.conda, *[{"pip": lock.pip}] * bool(lock.pip)]
    own = {x: value for x, value in vars(lock).items() if x not in ("conda", "pip", "variables")}
    hashes = {pin: digest for pin, digest in lock.conda.items() if digest}
    document = {"dependencies": entries, "variables": lock.variables}
    document[KEY] = {"format": FORMAT, **own, "sha256": hashes}
    writer, stream = YAML(), io.StringIO()
    writer.width = 1 << 16
    writer.dump(document, stream)
    return TITLE + stream.getvalue()


def read(path: Path) -> Lock | None:
    """Gives None for any other file, and for the lock of another system: that is a plain yml."""
    if (
        path.suffix.lower() not in (".yml", ".yaml")
        or not path.is_file()
        or path.stat().st_size > LARGEST
    ):
        return None
    try:
        document = YAML(typ="base").load(path)
        own = dict(document[KEY])
    except (YAMLError, RecursionError, KeyError, TypeError, ValueError):
        return None
    if own.pop("format", None) != str(FORMAT):
        raise CntkEnvError(f"{path} is not in a format that this cntk-env knows; upgrade cntk-env")
    try:
        hashes, entries = dict(own.pop("sha256")), document["dependencies"]
        own |= {name: own[name] == "true" for name in ("is_virtual", "has_keras")}
        lock = Lock(**own, variables=dict(document.get("variables") or {}))
        pins = [x for x in entries if isinstance(x, str) and not x.startswith("cntk-")]
        if wrong := [pin for pin in pins if not PIN.fullmatch(pin)]:
            raise ValueError(f"{wrong[0]!r} is no NAME=VERSION=BUILD")
        lock.conda = {pin: hashes.get(pin, "") for pin in pins}
        lock.pip = [line for each in entries if isinstance(each, dict) for line in each["pip"]]
    except (KeyError, TypeError, ValueError) as error:
        raise CntkEnvError(f"{path} is a damaged lock: {error}") from None
    return lock if lock.platform == host.PLATFORM else None


def require_same_packages(lock: Lock, environment: Environment) -> None:
    for package in environment.packages.values():
        wanted, found = lock.conda.get(package.pin), package.record.get("sha256")
        if wanted and found != wanted:
            raise CntkEnvError(f"{package.pin} has the sha256 {found}, and the lock has {wanted}")
