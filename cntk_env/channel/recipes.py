"""Reads the recipes, to learn what a stack needs built, in which order and from which inputs."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from cntk_env import __version__, catalog, host
from cntk_env.catalog import Variant

# The recipes whose folder is not named after the package.
FOLDERS = {f"cntk-{device}-stack": "cntk-stack" for device in catalog.DEVICES}
TOOL_SOURCE = "TOOL_SOURCE"
LOAD_CATALOG = 'load_file_data("../catalog.yaml", from_recipe_dir=True)'
LOAD_CATALOG_FROM_PLATFORM = LOAD_CATALOG.replace("../", "../../")


@dataclass(frozen=True)
class Source:
    file: str
    sha256: str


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
    platform: str = host.LINUX_64

    def __str__(self) -> str:
        title = f"{self.name} {self.version} {self.label.rstrip('_')}".strip()
        return title if self.platform == host.LINUX_64 else f"{title} for {self.platform}"


@cache
def build_config() -> dict[str, list[str]]:
    text = (catalog.PACKAGE / "conda_build_config.yaml").read_text("utf-8")
    return dict(catalog.parse_yaml(text))


def tree(folder: Path) -> Iterator[Path]:
    """The files of a recipe or of the tool, through links, in a fixed order."""
    for path in sorted(folder.iterdir()):
        if path.is_file():
            yield path
        elif path.name != "__pycache__":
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
        digest.update(f"{path.relative_to(folder)}\0".encode() + path.read_bytes())
    return digest.digest()


@cache
def _template(folder: str) -> jinja2.Template:
    text = (catalog.RECIPES / folder / "meta.yaml").read_text("utf-8")
    return jinja2.Environment(undefined=jinja2.StrictUndefined).from_string(text)


def _recipe_folder(name: str, variant: Variant) -> str | None:
    folder = FOLDERS.get(name, name)
    if variant.platform != host.LINUX_64:
        entry = catalog.data()[variant.platform]["pythons"][variant.python]
        if name == "python" and "interpreter" not in entry:
            return None
        folder = f"{variant.platform}/{'wheel' if name in entry['packages'] else folder}"
    return folder if (catalog.RECIPES / folder / "meta.yaml").exists() else None


def _render(name: str, folder: str, variant: Variant) -> Target:
    values = {key: choices[0] for key, choices in build_config().items()} | {
        "target_platform": variant.platform,
        "package_name": name,
        "cntk_release": variant.release,
        "python": variant.python,
        "device": variant.device,
        "tool_source": TOOL_SOURCE,
        "tool_version": __version__,
    }

    def tool(kind: str) -> str:
        return f"{values[kind]}_linux-64 {values[kind + '_version']}.*"

    # The three functions are conda-build's, as far as the recipes use them.
    text = _template(folder).render(
        values,
        load_file_data=lambda *_, **__: catalog.data(),
        compiler=lambda language: tool(language + "_compiler"),
        stdlib=lambda language: tool(language + "_stdlib"),
    )
    meta: dict[str, Any] = catalog.parse_yaml(text)

    digest = hashlib.sha256(text.encode() + _digest(catalog.RECIPES / folder))
    sources = []
    for source in meta.get("source", []):
        if "path" in source:
            digest.update(_digest(catalog.PACKAGE / Path(source["path"]).relative_to(TOOL_SOURCE)))
        else:
            file = source["url"].removeprefix(values["source_cache"] + "/")
            sources.append(Source(file, source["sha256"]))

    needs = meta.get("requirements", {})
    return Target(
        name=meta["package"]["name"],
        version=meta["package"]["version"],
        label=meta["build"]["string"].partition("h" + values["build_key"])[0],
        key=digest.hexdigest()[:8],
        folder=folder,
        variant=values,
        sources=sources,
        requirement_sets=[
            needs.get("build", []),
            needs.get("host", []),
            needs.get("run", []) + meta.get("test", {}).get("requires", []),
        ],
        platform=variant.platform,
    )


def stage(target: Target, folder: Path) -> None:
    """Copies the recipe for conda-build, with the catalog written into it.

    conda-build unpacks a recipe's sources two more times when it sees load_file_data.
    """
    copy_tree(catalog.RECIPES / target.folder, folder)
    meta = folder / "meta.yaml"
    call = LOAD_CATALOG if target.platform == host.LINUX_64 else LOAD_CATALOG_FROM_PLATFORM
    meta.write_text(meta.read_text("utf-8").replace(call, json.dumps(catalog.data())))


def plan(wanted: Iterable[tuple[str, Variant]]) -> dict[Target, set[Target]]:
    """Each package of ours that the wanted ones need, with those that must be built before it."""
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
