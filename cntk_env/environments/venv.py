"""Virtual environments: creating one with a stack's wheels in it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel import sources
from cntk_env.environments.base import UNFINISHED_VENV, Environment, require_vacant
from cntk_env.environments.interpreters import Interpreter
from cntk_env.state import clients, toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import files
from cntk_env.system.progress import step
from cntk_env.system.protocol import Command

# It lists what the environment has that no wheel does: its Python and its activation scripts.
VENV_FILES, FORMAT = "etc/cntk/venv.json", 1
MADE_BY_VIRTUALENV = ["bin/*activate*", "bin/python*", "pyvenv.cfg", ".gitignore", "CACHEDIR.TAG"]
MADE_BY_VIRTUALENV += ["lib64", "lib/*/site-packages/*virtualenv*"]
FIRST_CHECK = '/bin/sh "{0}/libexec/cntk/first-check.sh" "{0}"'
CHECK_ON_ACTIVATION = {
    "activate": FIRST_CHECK.format("$VIRTUAL_ENV") + " || :",
    "activate.csh": FIRST_CHECK.format("$VIRTUAL_ENV") + " || true",
    "activate.fish": FIRST_CHECK.format("$VIRTUAL_ENV") + "; or true",
    "activate.ps1": "& " + FIRST_CHECK.format("$Env:VIRTUAL_ENV"),
}


class VirtualEnvironment(Environment):
    def own_variables(self) -> dict[str, str]:
        return {"VIRTUAL_ENV": str(self.prefix)}

    def installed_files(self) -> set[Path] | None:
        if not self.stack or not (self.prefix / VENV_FILES).exists():
            return None
        names = files.read_versioned(self.prefix / VENV_FILES, FORMAT)["files"]
        return {self.prefix / name for name in names}


def _skeleton(prefix: Path) -> list[Path]:
    made = [path for pattern in MADE_BY_VIRTUALENV for path in prefix.glob(pattern)]
    return made + [p for p in (*prefix.glob("lib/*"), *prefix.glob("lib/*2.7/*")) if p.is_symlink()]


def record_venv(prefix: Path) -> None:
    """Marks the environment as finished."""
    names = sorted(str(path.relative_to(prefix)) for path in _skeleton(prefix))
    files.write_json(prefix / VENV_FILES, {"format": FORMAT, "files": names})
    (prefix / UNFINISHED_VENV).unlink()


def _lay_out_old(prefix: Path, interpreter: Interpreter) -> None:
    """Current virtualenv refuses these Pythons, and those that took them quote paths unsafely."""
    python = prefix / "bin/python"
    library = prefix / "lib" / f"python{interpreter.version}"
    (library / "site-packages").mkdir(parents=True, exist_ok=True)
    files.write_atomically(prefix / "pyvenv.cfg", f"home = {interpreter.executable.parent}\n")
    links = {}
    if interpreter.version == "2.7":
        # It knows no pyvenv.cfg, and takes for its prefix the place where it finds os.py.
        shutil.copy(interpreter.executable, python)
        for path in interpreter.stdlib.iterdir():
            if path.name != "site-packages" and path.suffix not in (".pyc", ".pyo"):
                links[library / path.name] = path
        for path in interpreter.stdlib.parent.glob("libpython2.7.so*"):
            links[library.parent / path.name] = path
    else:
        links[python] = interpreter.executable
    for name in (interpreter.version[0], interpreter.version):
        links[python.with_name("python" + name)] = Path("python")
    for link, target in links.items():
        link.unlink(missing_ok=True)
        link.symlink_to(target)


def _make_empty(home: LockedHome, prefix: Path, interpreter: Interpreter, is_old: bool) -> None:
    log = home.new_log("virtualenv")
    data = home / "work/virtualenv"
    command: Command = ["-m", "virtualenv", "--no-venv-redirect", "--app-data", data, prefix]
    for path in prefix.glob("bin/python*"):  # of an unfinished run
        path.unlink()
    if not is_old:
        toolchain.run(home, [*command, "-p", interpreter.executable], log, "run virtualenv")
        return

    # For its activation scripts alone.
    toolchain.run(home, [*command, "--no-seed"], log, "run virtualenv")
    for path in [*prefix.glob("bin/python*"), prefix / "bin/activate_this.py"]:
        path.unlink()
    for folder in prefix.glob("lib/python3.1*"):
        shutil.rmtree(folder)
    _lay_out_old(prefix, interpreter)
    wheels = [catalog.load().sources[name] for name in ("pip", "setuptools", "wheel")]
    for wheel in wheels:
        sources.fetch(home, wheel)
    paths = [home / "sources" / wheel.file for wheel in wheels]
    install = ["install", "--no-index", "--ignore-installed", *map(str, paths)]
    clients.run_pip(home, prefix, install, program=[paths[0] / "pip"])


def create(
    home: LockedHome, prefix: Path, python: Interpreter, variant: Variant, specs: Sequence[str]
) -> Environment:
    """Our own specs come from home's wheelhouse. An unfinished environment is completed."""
    require_vacant(prefix)
    files.write_atomically(prefix / UNFINISHED_VENV, "")
    pins = [spec for spec in specs if spec.startswith("cntk-")]
    with step(f"Creating {prefix} with pip"):
        _make_empty(home, prefix, python, variant.released_by_microsoft)
        options = ["--no-index", "--force-reinstall", "-f", (home / "wheels").as_uri()]
        clients.run_pip(home, prefix, ["install", *options, *pins])
        others = [spec for spec in specs if spec not in pins]
        clients.run_pip(home, prefix, ["install", "--prefer-binary", *others])
        for name, line in CHECK_ON_ACTIVATION.items():
            script = prefix / "bin" / name
            files.write_atomically(script, f"{script.read_text('utf-8')}\n{line}\n")
    record_venv(prefix)
    return VirtualEnvironment(prefix)


def extras(variant: Variant, full: bool) -> list[str]:
    """Names what comes from the package index. --full takes the conda environment's versions."""
    pins = variant.python_entry.full if full else ()
    versions = dict(pin.replace("-base", "").split("=")[:2] for pin in pins)
    return ["ipykernel", *(f"{n}=={v}" for n, v in versions.items() if n not in ("numpy", "scipy"))]
