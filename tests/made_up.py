"""Folders that look like environments, for tests that need no CNTK and take milliseconds."""

import json
from pathlib import Path

from support import write


def conda_package(prefix, name, version="1", build="0", files=()):
    record = {"files": list(files), "depends": []}
    write(prefix / f"conda-meta/{name}-{version}-{build}.json", json.dumps(record))
    return [write(prefix / file) for file in files]


def conda_environment(prefix):
    prefix = Path(prefix).absolute()
    python = ["bin/python", "bin/cntk-env", "lib/python3.6/site-packages/README.txt"]
    conda_package(prefix, "python", "3.6.15", files=python)
    conda_package(prefix, "libcntk", "2.7", "cpu_0", ["lib/cntk/lib/libCntk.Core-2.7.so"])
    conda_package(prefix, "cntk-cpu-stack", "2.7")
    return prefix


def virtual_environment(prefix):
    prefix = Path(prefix).absolute()
    own = ["pyvenv.cfg", "bin/python", "bin/cntk-env"]
    for name in own:
        write(prefix / name)
    write(prefix / "etc/cntk/venv.json", json.dumps({"format": 1, "files": own}))
    for name in ("cntk-2.7", "cntk_cpu_stack-2.7"):
        write(
            prefix / f"lib/python3.11/site-packages/{name}.dist-info/RECORD",
            f"{name}.dist-info/RECORD,,",
        )
    return prefix
