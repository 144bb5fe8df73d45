"""Windows environments, made under wine by Windows' micromamba from the channel."""

import shutil
from functools import cache

import pytest
from support import run
from wine import Wine

PLACES = {
    ("3.6", "cpu"): "Zoë's envs/cntk (1)",
    ("3.6", "gpu"): "gpu",
    ("3.5", "cpu"): "py35",
    ("2.7", "cpu"): "Zoë's envs/py27",
}


@pytest.fixture(scope="session")
def wine(site, request):
    wine = Wine(site.folder / "windows")
    request.addfinalizer(wine.stop)
    # The slow tests have every stack. Without them, one is enough.
    items = [item for item in request.session.items if "wine" in item.fixturenames]
    is_slow = any(item.get_closest_marker("slow") for item in items)
    site.build(
        "--platform", "win-64", *(["--python", "3.6", "3.5", "2.7"] if is_slow else ["--cpu"])
    )
    client = site.folder / "windows/client"
    site.install(client, "--platform", "win-64", "micromamba")
    shutil.copytree(client / "Library/bin", wine.drive / "mamba")
    wine.state.mkdir(parents=True)
    run("cp", "-r", site.state / "channel", wine.state)
    return wine


@pytest.fixture(scope="session")
def base(wine):
    """An environment with the tool alone, which has registered the channel."""
    prefix = wine.drive / "base"
    channel = ["--override-channels", "-c", wine.state / "channel"]
    wine.run(wine.variables["MAMBA_EXE"], "create", "-y", "-p", prefix, *channel, "cntk-env")
    wine.tool(prefix, "channel", "register")
    return prefix


@pytest.fixture(scope="session")
def stack(wine, base):
    @cache
    def create(python, device):
        prefix = wine.drive / PLACES[python, device]
        if device == "gpu":  # the README's line
            packages = ["-c", "ourchannel", "cntk-gpu-stack", "cntk-keras"]
            wine.run(wine.variables["MAMBA_EXE"], "create", "-y", "-p", prefix, *packages)
        else:
            strict = {"CONDA_CHANNEL_PRIORITY": "strict"}
            printed = wine.tool(base, "create", "--python", python, "-p", prefix, env=strict).stdout
            assert "FeedForwardNet trained on the CPU" in printed
        return prefix

    return lambda python="3.6", device="cpu": create(python, device)


@pytest.fixture
def aside():
    """Moves files, until the test ends."""
    moved = []

    def move(path, to):
        to.parent.mkdir(parents=True, exist_ok=True)
        moved.append((path, path.rename(to)))

    yield move
    for path, to in moved:
        to.replace(path)
