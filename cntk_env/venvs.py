"""Creates a virtual environment with a stack's wheels in it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cntk_env import catalog, clients, files, lifecycle, toolchain
from cntk_env.catalog import Variant
from cntk_env.channel import sources
from cntk_env.channel.recipes import Source
from cntk_env.environment import Environment
from cntk_env.home import Home
from cntk_env.interpreters import Interpreter
from cntk_env.progress import step
from cntk_env.wheels import house

FIRST_CHECK = '/bin/sh "{0}/libexec/cntk/first-check.sh" "{0}"'
CHECK_ON_ACTIVATION = {
    "activate": FIRST_CHECK.format("$VIRTUAL_ENV") + " || :",
    "activate.csh": FIRST_CHECK.format("$VIRTUAL_ENV") + " || true",
    "activate.fish": FIRST_CHECK.format("$VIRTUAL_ENV") + "; or true",
    "activate.ps1": "& " + FIRST_CHECK.format("$Env:VIRTUAL_ENV"),
}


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


def _make_empty(home: Home, prefix: Path, interpreter: Interpreter, is_old: bool) -> None:
    log = home.new_log("virtualenv")
    command = [
        "-m",
        "virtualenv",
        "--no-venv-redirect",
        "--app-data",
        str(home / "work" / "virtualenv"),
        str(prefix),
    ]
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
    wheels = [Source(**catalog.data()["sources"][name]) for name in ("pip", "setuptools", "wheel")]
    for wheel in wheels:
        sources.fetch(home, wheel)
    paths = [home / "sources" / wheel.file for wheel in wheels]
    install = ["install", "--no-index", "--ignore-installed", *map(str, paths)]
    clients.run_pip(home, prefix, install, program=[paths[0] / "pip"])


def create(
    home: Home, prefix: Path, interpreter: Interpreter, variant: Variant, full: bool
) -> Environment:
    """An unfinished one is completed. The caller holds the toolchain's lock."""
    pins = house.fill(home, variant, home / "wheels")
    lifecycle.require_vacant(prefix)
    files.write_atomically(prefix / lifecycle.UNFINISHED_VENV, "")
    with step(f"Creating {prefix} with pip"):
        _make_empty(home, prefix, interpreter, variant.is_original)
        options = ["--no-index", "--force-reinstall", "-f", (home / "wheels").as_uri()]
        clients.run_pip(home, prefix, ["install", *options, *pins])
        clients.run_pip(home, prefix, ["install", "--prefer-binary", *_extras(variant, full)])
        for name, line in CHECK_ON_ACTIVATION.items():
            script = prefix / "bin" / name
            files.write_atomically(script, f"{script.read_text('utf-8')}\n{line}\n")
    lifecycle.record_venv(prefix)
    return Environment(prefix)


def _extras(variant: Variant, full: bool) -> Sequence[str]:
    """From the package index. --full takes the versions that the conda environment has."""
    pins = catalog.data()["pythons"][variant.python]["full"] if full else []
    versions = dict(pin.replace("-base", "").split("=")[:2] for pin in pins)
    return ["ipykernel", *(f"{n}=={v}" for n, v in versions.items() if n not in ("numpy", "scipy"))]
