"""The packages of conda-forge's that ours need, kept as a second channel inside the first.

With them, `-c ourchannel` is enough for a stack. conda-forge itself must not stand under that
name: conda would call every conda-forge package on the machine `ourchannel`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel.store import Store
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import files
from cntk_env.system.progress import step

FOLDER, FORMAT = "dependencies", 1
STACK = re.compile(r"cntk-(cpu|gpu)-stack-([\d.]+)-py(\d)(\d+)_")


def _requirements(store: Store, platform: str) -> Iterator[tuple[str, list[str]]]:
    """Lists what users can ask for, each with the file of the stack that it is about."""
    names = store.file_names(platform)
    for name in names:
        if not (found := STACK.match(name)):
            continue
        device, release, major, minor = found.groups()
        if not catalog.supports(release, f"{major}.{minor}", platform):
            continue  # a later cntk-env built it
        variant = Variant(release, f"{major}.{minor}", device, platform)
        specs = variant.specs(full=False)
        for cuda in catalog.cudas(release, platform) if device == "gpu" else ():
            if any(other.startswith(f"cntk-cuda-{cuda}-") for other in names):
                yield name, [*replace(variant, cuda=cuda).specs(full=False), "pip"]
        yield name, [*specs, "pip"]  # conda adds pip to any Python
        if any(re.match(f"cntk-keras-.*-{variant.python_tag}_", other) for other in names):
            yield name, [*variant.specs(full=True), "pip"]  # as in envs/
        if any(other.startswith("cntk-build-stack-") for other in names):
            yield name, [*specs, "pip", "cntk-build-stack"]


def gather(home: LockedHome) -> None:
    """It does nothing unless the channel has gained a stack since the last time."""
    store = Store(home / "channel")
    marker = store.path / FOLDER / "cntk-env.json"
    done = files.read_versioned(marker, FORMAT)["solved"] if marker.exists() else []
    wanted = {
        f"{platform}/{name} {' '.join(specs)}": (platform, specs)
        for platform in catalog.load().platforms
        for name, specs in _requirements(store, platform)
    }
    lacking = [wanted[key] for key in wanted if key not in done]
    if marker.exists() and not lacking:
        return
    sets = {platform: [s for p, s in lacking if p == platform] for platform, _ in lacking}
    job = {"channel": str(store.path), "folder": str(marker.parent), "requirements": sets}
    files.write_json(home / "work/dependencies.json", job)
    toolchain.ensure(home)
    with step("Adding what the stacks need of conda-forge to the channel"):
        worker = [toolchain.WORKERS / "gather_dependencies.py", home / "work/dependencies.json"]
        toolchain.run(home, worker, home.new_log("dependencies"), "complete the channel")
    files.write_json(marker, {"format": FORMAT, "solved": list(wanted)})
