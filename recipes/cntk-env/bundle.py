"""Copies the running Python, without what the tool never uses, and the tool into lib/cntk-env."""

import compileall
import os
import py_compile
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

UNUSED = (
    *("__pycache__", "config-3*", "test", "_test*", "xx*", "_xx*", "idlelib", "*tkinter*"),
    *("turtle*", "ensurepip", "lib2to3", "pydoc_data", "venv", "sqlite3", "_sqlite3*", "curses"),
    *("_curses*", "readline*", "nis.*", "_crypt*", "_ssl.*", "_dbm*", "_gdbm*", "_codecs_??.*"),
)

source = Path(sys.prefix)
target = Path(os.environ["PREFIX"], "lib/cntk-env")
stdlib = Path(sysconfig.get_path("stdlib")).relative_to(source)

shutil.copytree(source / stdlib, target / stdlib, ignore=shutil.ignore_patterns(*UNUSED))
shutil.copytree("cntk_env", target / stdlib / "site-packages/cntk_env")
(target / "bin").mkdir()
shutil.copy(sys.executable, target / "bin/python")

modules = [source / path.relative_to(target) for path in target.rglob("*.so")]
linked = subprocess.check_output(["ldd", sys.executable, *modules], text=True)
for name, found in set(re.findall(r"(\S+) => (/\S+)", linked)):
    if Path(found).resolve().is_relative_to(source.resolve()):
        shutil.copy(found, target / "lib" / name)

binaries = [target / "bin/python", *target.rglob("*.so"), *target.glob("lib/*.so.*")]
subprocess.run(["x86_64-conda-linux-gnu-strip", "--strip-unneeded", *binaries], check=True)

# Installers do not keep modification times, and a shared environment cannot be written to.
compileall.compile_dir(
    target,
    quiet=2,
    stripdir=os.environ["PREFIX"],
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
)
