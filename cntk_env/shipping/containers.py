"""The Dockerfile for a packed environment. Its build needs no network and leaves no cache."""

import re

from packaging.version import Version

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.errors import UsageError
from cntk_env.shipping import from_template

ARCHIVE, PREFIX, HOME, USER = "environment.tar.gz", "/opt/cntk", "/home/cntk", "1000:1000"
PORT = 8888
JUPYTER = ["jupyter", "notebook", "--ip=0.0.0.0", f"--port={PORT}", "--no-browser"]


def dockerfile(variant: Variant, base: str, jupyter: bool) -> str:
    if not re.fullmatch(r"\w[\w./:@-]*", base, re.ASCII):
        raise UsageError(f"{base!r} is not the name of an image")
    if jupyter and not any(pin.startswith("notebook=") for pin in variant.python_entry.full):
        raise UsageError(f"there is no Jupyter server for Python {variant.python}")
    version = Version(catalog.release_with(variant.release, variant.cuda).cuda)
    cuda = f"{version.major}.{version.minor}" if variant.device == "gpu" else None
    port, command = (PORT, JUPYTER) if jupyter else (None, ["python"])
    layout = {"base": base, "archive": ARCHIVE, "prefix": PREFIX, "home": HOME, "user": USER}
    return from_template("Dockerfile.j2", cuda=cuda, port=port, command=command, **layout)


def run_command(variant: Variant, tag: str, jupyter: bool) -> list[str]:
    # The volume keeps the record of the card's check for the next container.
    gpus = (
        ["--gpus", "all", "-v", f"cntk-checks:{HOME}/.local/share/cntk-env"]
        if variant.device == "gpu"
        else []
    )
    ports = ["-p", f"127.0.0.1:{PORT}:{PORT}"] if jupyter else []
    return ["docker", "run", "--rm", "-it", *gpus, *ports, tag]
