"""Creates and removes environments, and never touches a file that is not a package's or ours."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cntk_env import clients, files, host, locate, toolchain
from cntk_env.catalog import Variant
from cntk_env.environment import Environment, Package
from cntk_env.errors import CntkEnvError
from cntk_env.home import Home
from cntk_env.progress import step

# Present from before the first package is linked until after the last.
UNFINISHED = "conda-meta/cntk-env-unfinished"
UNFINISHED_VENV = "etc/cntk/unfinished"
# What a virtual environment has that no wheel lists: its Python and its activation scripts.
VENV_FILES = "etc/cntk/venv.json"
FORMAT = 1
TRASH = ".cntk-env-trash"


def require_vacant(prefix: Path) -> None:
    if os.pathsep in str(prefix):
        mark = "semicolon" if host.WINDOWS else "colon"
        raise CntkEnvError(f"{prefix} has a {mark}, which PATH cannot hold; choose another folder")
    if not os.path.lexists(prefix) or any(
        (prefix / m).exists() for m in (UNFINISHED, UNFINISHED_VENV)
    ):
        return
    if not prefix.is_dir():
        raise CntkEnvError(f"{prefix} exists and is not a folder; choose another place")
    if any(path.is_symlink() or not path.is_dir() for path in prefix.rglob("*")):
        advice = "choose another name with -n, or another folder with -p"
        if Environment(prefix).stack:
            advice += ", or take it away with `cntk-env remove`"
        raise CntkEnvError(f"{prefix} already holds files, and was left as it is; {advice}")


def create(
    home: Home,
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
    locate.set_registered(prefix, True)
    (prefix / UNFINISHED).unlink()
    return Environment(prefix)


def reinstall(home: Home, environment: Environment, packages: Sequence[Package]) -> None:
    """The caller holds the toolchain's lock."""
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
def staged(home: Home, variant: Variant, full: bool) -> Iterator[Environment]:
    """A built stack, installed for a moment. The caller holds the toolchain's lock."""
    client = toolchain.client(home).unlisted()
    (home / "work").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home / "work") as folder:
        prefix = Path(folder)
        clients.prepare_prefix(prefix)
        with step(f"Staging {variant.stack} for Python {variant.python}"):
            channels = [(home / "channel").as_uri()]
            client.install(prefix, variant.specs(full), home.new_log("stage"), channels)
        locate.set_registered(prefix, False)
        yield Environment(prefix)


def record_venv(prefix: Path) -> None:
    """Marks it as finished."""
    patterns = (
        "bin/*activate*",
        "bin/python*",
        "pyvenv.cfg",
        ".gitignore",
        "CACHEDIR.TAG",
        "lib64",
    )
    made = [
        path
        for pattern in (*patterns, "lib/*/site-packages/*virtualenv*")
        for path in prefix.glob(pattern)
    ]
    made += [
        path
        for pattern in ("lib/*", "lib/python2.7/*")
        for path in prefix.glob(pattern)
        if path.is_symlink()
    ]
    names = sorted(str(path.relative_to(prefix)) for path in made)
    files.write_json(prefix / VENV_FILES, {"format": FORMAT, "files": names})
    (prefix / UNFINISHED_VENV).unlink()


def _installed_files(environment: Environment) -> set[Path]:
    prefix = environment.prefix
    owned = {*prefix.glob("conda-meta/*"), *prefix.glob("etc/cntk/*")}
    owned.add(prefix / ".messages.txt")  # from a package's post-link script
    for package in environment.packages.values():
        owned.update(prefix / file for file in package.record.get("files", []))
    if (prefix / VENV_FILES).exists():
        owned.update(
            prefix / name for name in files.read_versioned(prefix / VENV_FILES, FORMAT)["files"]
        )
    for distribution in environment.distributions:
        owned.update(distribution.files)
    return owned


def _delete(path: Path, trash: Path) -> None:
    """Windows can only move a running program, or any hard link to it in another environment."""
    try:
        path.unlink()
    except PermissionError:
        if not host.WINDOWS:
            raise
        trash.mkdir(exist_ok=True)
        path.rename(trash / uuid.uuid4().hex)


def remove(environment: Environment) -> list[Path]:
    """Returns the files that no installer put there. They stay."""
    prefix = environment.prefix
    is_ours = environment.packages or (prefix / VENV_FILES).exists()
    if "conda" in environment.packages or not environment.stack or not is_ours:
        raise CntkEnvError(
            f"{prefix} is not an environment of cntk-env's, and was left as it is; "
            "remove it with the tool that made it"
        )
    owned, trash = _installed_files(environment), prefix.parent / TRASH

    def is_installed(path: Path) -> bool:
        if path.suffix == ".pyc":
            return path.parent.name == "__pycache__" or path.with_suffix(".py") in owned
        return path in owned

    # The records go last, so that an interrupted removal can be run again.
    walk = sorted(os.walk(prefix, topdown=False), key=lambda e: e[0] == str(prefix / "conda-meta"))
    kept = []
    for folder, subfolders, names in walk:
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in names + links):
            if is_installed(path):
                _delete(path, trash)
            else:
                kept.append(path)
        with suppress(OSError):  # not empty
            os.rmdir(folder)
    with suppress(OSError):
        prefix.rmdir()
    shutil.rmtree(trash, ignore_errors=True)  # what is still in use waits for the next removal
    locate.set_registered(prefix, False)
    return sorted(kept)
