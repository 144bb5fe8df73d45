"""The environment ymls in envs/."""

from cntk_env import catalog
from cntk_env.catalog import Variant


def render(channel: str) -> dict[str, str]:
    """The text of each, by file name."""
    texts = {}
    for python in catalog.data()["pythons"]:
        variant = Variant(catalog.default("release"), python, "gpu")
        if not variant.is_original:
            continue
        name = f"cntk-{variant.python_tag}"
        lines = [
            "# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run",
            f"#     cntk-env channel build --python {python} && cntk-env channel register",
            f"# Unregistered, `{channel}` means whoever owns that name on the public host.",
            f"name: {name}",
            "channels:",
            f"  - {channel}",
            "dependencies:",
            *(f"  - {spec}" for spec in variant.specs(full=True)),
        ]
        texts[f"conda-linux-{name}-environment.yml"] = "\n".join(lines) + "\n"
    return texts


def is_generated(text: str) -> bool:
    return text.startswith("# Written by `cntk-env envs`")
