"""The Dockerfile for a packed environment. Its build needs no network and leaves no cache."""

import json
import re

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.errors import UsageError

ARCHIVE, PREFIX, HOME, USER = "environment.tar.gz", "/opt/cntk", "/home/cntk", "1000:1000"
PORT = 8888
JUPYTER = ["jupyter", "notebook", "--ip=0.0.0.0", f"--port={PORT}", "--no-browser"]


def dockerfile(variant: Variant, base: str, jupyter: bool) -> str:
    if not re.fullmatch(r"\w[\w./:@-]*", base, re.ASCII):
        raise UsageError(f"{base!r} is not the name of an image")
    full = catalog.data()["pythons"][variant.python]["full"]
    if jupyter and not any(pin.startswith("notebook=") for pin in full):
        raise UsageError(f"there is no Jupyter server for Python {variant.python}")
    lines = [
        "# Written by `cntk-env dockerfile`.",
        f"FROM {base}",
        f"ADD {ARCHIVE} {PREFIX}/",
        f"RUN echo 'cntk:x:{USER}::{HOME}:/bin/sh' >>/etc/passwd "
        f"&& mkdir -p {HOME} && chown {USER} {HOME}",
        # For `docker exec`, which passes the entry point by.
        f"ENV PATH={PREFIX}/bin:$PATH HOME={HOME} LANG=C.UTF-8",
    ]
    if variant.device == "gpu":
        cuda = catalog.releases()[variant.release].cuda
        lines.append(
            "ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility "
            f'NVIDIA_REQUIRE_CUDA="cuda>={cuda}"'
        )
    lines += [
        f"USER {USER}",
        f"WORKDIR {HOME}",
        *([f"EXPOSE {PORT}"] if jupyter else []),
        "ENTRYPOINT " + json.dumps([f"{PREFIX}/bin/cntk-env", "run", "-p", PREFIX, "--"]),
        "CMD " + json.dumps(JUPYTER if jupyter else ["python"]),
    ]
    return "\n".join([*lines, ""])


def run_command(variant: Variant, tag: str, jupyter: bool) -> list[str]:
    gpus = ["--gpus", "all"] if variant.device == "gpu" else []
    ports = ["-p", f"127.0.0.1:{PORT}:{PORT}"] if jupyter else []
    return ["docker", "run", "--rm", "-it", *gpus, *ports, tag]
