"""The environment ymls in envs/."""

from cntk_env import catalog, host
from cntk_env.catalog import Variant

ON_LINUX = " && cntk-env channel register"
ON_WINDOWS = "\n# on Linux or in WSL2, then copy and register the channel: see docs/windows.md."


def _variants() -> list[Variant]:
    release = catalog.default("release")
    every = (
        Variant(release, python, "gpu", platform)
        for platform in catalog.data()["platforms"]
        for python in catalog.data()["pythons"]
        if catalog.supports(release, python, platform)
    )
    return [variant for variant in every if variant.is_original]


def render(channel: str) -> dict[str, str]:
    """The text of each, by file name."""
    texts = {}
    for variant in _variants():
        is_windows = variant.platform == host.WIN_64
        flags = f"--python {variant.python}" + f" --platform {variant.platform}" * is_windows
        name = f"cntk-{variant.python_tag}"
        lines = [
            "# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run",
            f"#     cntk-env channel build {flags}" + (ON_WINDOWS if is_windows else ON_LINUX),
            f"# Unregistered, `{channel}` means whoever owns that name on the public host.",
            f"name: {name}",
            "channels:",
            f"  - {channel}",
            "dependencies:",
            *(f"  - {spec}" for spec in variant.specs(full=True)),
        ]
        if is_windows:
            lines += ["  - pip:", *(f"      - {word}" for word in variant.pip_specs(full=True))]
        system = "windows" if is_windows else "linux"
        texts[f"conda-{system}-{name}-environment.yml"] = "\n".join(lines) + "\n"
    return texts


def is_generated(text: str) -> bool:
    return text.startswith("# Written by `cntk-env envs`")
