"""An empty virtual environment: its Python, its pip and its activation scripts."""

import shutil
from pathlib import Path

from cntk_env import catalog
from cntk_env.channel import sources
from cntk_env.environments.interpreters import Interpreter
from cntk_env.state import clients, toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import files, trees
from cntk_env.system.protocol import Command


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
        trees.delete(folder)
    _lay_out_old(prefix, interpreter)
    wheels = [catalog.load().sources[name] for name in ("pip", "setuptools", "wheel")]
    for wheel in wheels:
        sources.fetch(home, wheel)
    paths = [home / "sources" / wheel.file for wheel in wheels]
    install = ["install", "--no-index", "--ignore-installed", *map(str, paths)]
    clients.run_pip(home, prefix, install, program=[paths[0] / "pip"])


def activation_lines() -> dict[str, str]:
    return dict(catalog.read_yaml(Path(__file__).with_name("venv_activation.yaml")))


def lay_out(home: LockedHome, prefix: Path, interpreter: Interpreter, is_old: bool) -> None:
    """Packages that are already there stay."""
    _make_empty(home, prefix, interpreter, is_old)
    for name, lines in activation_lines().items():
        script = prefix / "bin" / name
        files.write_atomically(script, f"{script.read_text('utf-8')}\n{lines}")
