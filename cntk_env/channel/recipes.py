"""Reads the recipes, to learn what a stack needs built, in which order and from which inputs.

conda-build takes seconds to start, and every `create` must know whether there is work for it. So
this module renders the recipes too, and a test holds its answers equal to conda-build's.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2

from cntk_env import __version__, catalog
from cntk_env.catalog import Variant
from cntk_env.catalog.records import Source, WindowsEntry
from cntk_env.system import LINUX_64, WIN_64, host

# The recipes whose folder is not named after the package.
FOLDERS = {f"cntk-{device}-stack": "cntk-stack" for device in catalog.DEVICES}
# The folders of ours that a recipe can take as a source, by the variable that names each.
OWN_SOURCES = {"tool_source": catalog.PACKAGE, "inputs_source": catalog.INPUTS}
LOAD_CATALOG = 'load_file_data("../catalog.yaml", from_recipe_dir=True)'
SELECTORS = {LINUX_64: "linux", WIN_64: "win"}


@dataclass(frozen=True)
class Target:
    """One package to build. Variants that render a recipe alike give equal targets."""

    name: str
    version: str
    label: str  # how the build string starts: "gpu_", "py36_" or ""
    key: str  # a hash of the recipe and its inputs
    folder: str = field(compare=False)
    variant: dict[str, str] = field(compare=False)
    sources: list[Source] = field(compare=False)
    requirement_sets: list[list[str]] = field(compare=False)  # to build, to host, to run
    platform: str = LINUX_64
    unpack: dict[str, list[str]] = field(compare=False, default_factory=dict)

    @property
    def file_start(self) -> str:
        return f"{self.name}-{self.version}-{self.label}"

    def __str__(self) -> str:
        title = f"{self.name} {self.version} {self.label.rstrip('_')}".strip()
        return title if self.platform == LINUX_64 else f"{title} for {self.platform}"


@cache
def build_config() -> dict[str, list[str]]:
    return dict(catalog.read_yaml(catalog.INPUTS / "conda_build_config.yaml"))


def tree(folder: Path) -> Iterator[Path]:
    """Lists the files of a source in a fixed order. The tool's do not include the inputs."""
    is_top = folder == catalog.INPUTS  # in a clone, other folders stand beside ours
    for path in map(folder.joinpath, sorted(catalog.INPUT_NAMES if is_top else os.listdir(folder))):
        if path.is_file():
            yield path
        elif path.name != "__pycache__" and path != catalog.PACKAGE / "inputs":
            yield from tree(path)


def copy_tree(folder: Path, destination: Path) -> None:
    """The copy is writable, even where the tool is installed read-only."""
    for path in tree(folder):
        copy = destination / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())


@cache
def _digest(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in tree(folder):
        digest.update(f"{path.relative_to(folder).as_posix()}\0".encode() + path.read_bytes())
    return digest.digest()


@cache
def _template(folder: str, platform: str) -> jinja2.Template:
    text = (catalog.RECIPES / folder / "meta.yaml").read_text("utf-8")
    text = re.sub(rf"(?m)^.*# \[(?!{SELECTORS[platform]}\]).*\]\n", "", text)  # other selectors
    return jinja2.Environment(undefined=jinja2.StrictUndefined).from_string(text)


def is_ours(name: str) -> bool:
    """Tells it of a package for Linux, where none of ours has the name of one of conda-forge's."""
    return "cntk" in name and (catalog.RECIPES / FOLDERS.get(name, name) / "meta.yaml").exists()


def _recipe_folder(name: str, variant: Variant) -> str | None:
    windows = variant.python_entry.windows if variant.platform == WIN_64 else WindowsEntry()
    if name == "python" and not windows.interpreter:
        return None
    folder = "pypi-wheel" if name in windows.packages else FOLDERS.get(name, name)
    return folder if (catalog.RECIPES / folder / "meta.yaml").exists() else None


def _render(name: str, folder: str, variant: Variant) -> Target:
    values = {key: choices[0] for key, choices in build_config().items()} | {
        "target_platform": variant.platform,
        "package_name": name,
        "cntk_release": variant.release,
        "python": variant.python,
        "device": variant.device,
        "cuda": variant.cuda or catalog.load().releases[variant.release].cuda,
        "tool_version": __version__,
    }

    def tool(kind: str) -> str:
        return f"{values[kind]}_linux-64 {values[kind + '_version']}.*"

    # The three functions are conda-build's, as far as the recipes use them.
    render = partial(
        _template(folder, variant.platform).render,
        values | {name: name for name in OWN_SOURCES},
        load_file_data=lambda *_, **__: catalog.document(),
        compiler=lambda language: tool(language + "_compiler"),
        stdlib=lambda language: tool(language + "_stdlib"),
    )
    meta: dict[str, Any] = catalog.parse_yaml(render(build_platform=host.PLATFORM))
    if "noarch" in meta["build"] and variant.platform != host.PLATFORM:  # one build serves both
        return _render(name, folder, replace(variant, platform=host.PLATFORM))

    # The key is the same on either system, so that a channel can be taken from one to the other.
    digest = hashlib.sha256(
        render(build_platform=LINUX_64).encode() + _digest(catalog.RECIPES / folder)
    )
    sources = []
    for source in meta.get("source", []):
        if "path" in source:
            root, _, rest = source["path"].partition("/")
            digest.update(_digest(OWN_SOURCES[root] / rest))
        else:
            file = source["url"].removeprefix(values["source_cache"] + "/")
            sources.append(Source(file, source["sha256"]))

    needs = meta.get("requirements") or {}
    build, hosted, run = (needs.get(part) or [] for part in ("build", "host", "run"))
    sets = [build, hosted, run + (meta["test"].get("requires") or [])]
    label = meta["build"]["string"].partition("h" + values["build_key"])[0]
    identity = meta["package"]["name"], meta["package"]["version"], label, digest.hexdigest()[:8]
    unpack = meta.get("extra", {}).get("unpack", {})
    return Target(*identity, folder, values, sources, sets, variant.platform, unpack)


def stage(target: Target, folder: Path) -> None:
    """Copies the recipe for conda-build, with the catalog written into it.

    conda-build unpacks a recipe's sources two more times when it sees load_file_data. It also
    searches each line for variables, in a time that grows with the square of the line's length.
    """
    copy_tree(catalog.RECIPES / target.folder, folder)
    meta = folder / "meta.yaml"
    written_out = json.dumps(catalog.document()).replace("}, ", "},\n")
    meta.write_text(meta.read_text("utf-8").replace(LOAD_CATALOG, written_out), "utf-8")


def plan(wanted: Iterable[tuple[str, Variant]]) -> dict[Target, set[Target]]:
    """Maps each package of ours that the wanted ones need to those to be built before it."""
    graph: dict[Target, set[Target]] = {}

    @cache
    def visit(name: str, variant: Variant) -> Target | None:
        folder = _recipe_folder(name, variant)
        if not folder:
            return None
        target = _render(name, folder, variant)
        names = {spec.split()[0] for specs in target.requirement_sets for spec in specs}
        before = (visit(needed, variant) for needed in sorted(names))
        graph.setdefault(target, set(filter(None, before)))
        return target

    for name, variant in wanted:
        visit(name, variant)
    return graph
