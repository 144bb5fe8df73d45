"""The environment ymls in envs/."""

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.shipping import from_template
from cntk_env.system import LINUX_64, WIN_64

SYSTEMS = {LINUX_64: "linux", WIN_64: "windows"}


def render(channel: str, cuda: str = "") -> dict[str, str]:
    """Returns the text of each file, by its name. The CUDA is named only in those for Linux."""
    release, texts = catalog.default("release"), {}
    for python, entry in catalog.load().pythons.items():
        for platform in catalog.load().platforms:
            if entry.wheel == python and catalog.supports(release, python, platform):
                variant = Variant(
                    release, python, "gpu", platform, cuda if platform == LINUX_64 else ""
                )
                name = f"conda-{SYSTEMS[platform]}-cntk-{variant.python_tag}-environment.yml"
                texts[name] = from_template("environment.yml.j2", variant=variant, channel=channel)
    return texts


def is_generated(text: str) -> bool:
    return text.startswith("# Written by `cntk-env envs`")
