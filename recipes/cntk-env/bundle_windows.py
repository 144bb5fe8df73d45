"""Copies the host's Windows Python and the tool into Library/lib/cntk-env, and adds a launcher."""

import compileall
import io
import os
import py_compile
import shutil
import sysconfig
import zipfile
from pathlib import Path

import pefile

UNUSED = shutil.ignore_patterns(
    *("__pycache__", "site-packages", "test", "_test*", "*_test.pyd", "xx*", "idlelib", "venv"),
    *("tkinter", "_tkinter*", "turtle*", "ensurepip", "lib2to3", "pydoc_data", "*sqlite3*"),
    *("_ssl.pyd", "*.ico", "*.so", "*.pdb"),
    "_wmi.pyd",  # the platform module does without, and WMI can hang
)
PACKAGES = ("jinja2", "jupyter_core", "markupsafe", "ordlookup", "packaging", "platformdirs")
PACKAGES += ("ruamel", "traitlets")

prefix = Path(os.environ["PREFIX"])
target = prefix / "Library/lib/cntk-env"
site, own_site = target / "Lib/site-packages", Path(sysconfig.get_path("purelib"))

for folder in ("Lib", "DLLs"):
    shutil.copytree(prefix / folder, target / folder, ignore=UNUSED)
for name in PACKAGES:
    shutil.copytree(own_site / name, site / name, ignore=UNUSED)
shutil.copy(own_site / "pefile.py", site)
shutil.copytree("cntk_env", site / "cntk_env")
shutil.copy(prefix / "python.exe", target)

# Windows 10 has its own Universal C Runtime, which the api-ms-win names lead to.
available = {p.name.lower(): p for f in ("Library/bin", ".") for p in (prefix / f).glob("*.dll")}
queue = [target / "python.exe", *target.glob("DLLs/*.pyd")]
for binary in queue:
    for entry in pefile.PE(binary).DIRECTORY_ENTRY_IMPORT:
        name = entry.dll.decode().lower()
        if name in available and not name.startswith("api-ms-"):
            queue.append(Path(shutil.copy(available.pop(name), target)))

# Installers do not keep modification times, and a shared environment cannot be written to.
compileall.compile_dir(
    target,
    quiet=2,
    stripdir=os.environ["PREFIX"],
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
)

# pip's launcher. Unlike a batch file, it hands every argument on as it is.
program = io.BytesIO()
with zipfile.ZipFile(program, "w") as archive:
    archive.writestr("__main__.py", "import cntk_env.__main__\n")
(prefix / "Scripts").mkdir(exist_ok=True)
(prefix / "Scripts/cntk-env.exe").write_bytes(
    (own_site / "distlib/t64.exe").read_bytes()
    + b"#!<launcher_dir>\\..\\Library\\lib\\cntk-env\\python.exe -I -X utf8\r\n"
    + program.getvalue()
)
