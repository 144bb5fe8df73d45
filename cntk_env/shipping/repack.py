"""Says which of an installed stack's files go into which wheel.

A virtual environment gets the layout of the conda one, so every RUNPATH holds there too.
"""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from cntk_env import __version__, catalog
from cntk_env.catalog import Variant
from cntk_env.environments.base import Environment
from cntk_env.environments.contents import Package
from cntk_env.shipping.wheel_file import LABEL, Wheel

TOOL = "cntk-env-bundle"  # the name cntk-env is the tool's own, on pip
TOOL_PACKAGES = ("cntk-env", "cntk-env-recipes", "cntk-activate")
ON_PYPI = ("numpy", "scipy", "enum34")
MPI_FILES = re.compile(r"bin/orte(run|d)$|etc/(openmpi|pmix)|(lib|share)/(openmpi|pmix)/")
MPIEXEC = b"""#!/bin/sh
OPAL_PREFIX=$(dirname "$(dirname "$(readlink -f "$0")")")
export OPAL_PREFIX
exec "$OPAL_PREFIX/bin/orterun" "$@"
"""


def pypi_requirements(variant: Variant) -> list[str]:
    specs = variant.python_entry.requires
    return [spec.replace(" ", "") for spec in specs if spec.split()[0] in ON_PYPI]


def nvidia_requirements(variant: Variant) -> list[str]:
    return list(catalog.load().cudas[variant.cuda].wheels) if variant.is_bridged else []


def _version(public: str, packages: Iterable[Package]) -> str:
    """The version rises with each rebuild, and differs whenever the contents do."""
    listed = list(packages)
    number = sum(package.record["build_number"] for package in listed)
    digest = hashlib.sha256(" ".join([__version__, *(p.pin for p in listed)]).encode())
    return f"{public}{LABEL}{number}.h{digest.hexdigest()[:8]}"


def _files(environment: Environment, package: Package) -> dict[str, Path]:
    return {name: environment.prefix / name for name in package.record["files"]}


def _runtime(environment: Environment, users: Iterable[Path]) -> Wheel:
    """Packs Open MPI, and whichever other of conda-forge's libraries ours link."""
    from cntk_env.system.linker import Linker  # Windows' package lacks what it imports

    prefix = environment.prefix.resolve()
    mpi = _files(environment, environment.packages["openmpi"])
    chosen = {name: path for name, path in mpi.items() if MPI_FILES.match(name)}
    linker = Linker({})
    linker.open([*users, *chosen.values()])
    for name, library in linker.loaded.items():
        if library.path.parent == prefix / "lib" and name != "libnccl.so.2":  # it has a wheel
            chosen[f"lib/{name}"] = library.path

    real = {str(path.resolve().relative_to(prefix)) for path in chosen.values()}
    owners = [p for p in environment.packages.values() if real.intersection(p.record["files"])]
    for owner in owners:
        notices = Path(owner.record["link"]["source"], "info/licenses")
        for path in filter(Path.is_file, notices.rglob("*")):
            chosen[f"share/licenses/cntk-runtime/{owner.name}/{path.name}"] = path
    extras = {"bin/mpiexec": MPIEXEC, "bin/mpirun": MPIEXEC}
    extras["lib/cntk/deps/libmpi.so.12.relocate"] = b""  # see the recipe's bridge.c
    return Wheel("cntk-runtime", _version("1", owners), data={**chosen, **extras})


def _python_side(environment: Environment, variant: Variant, tag: str) -> Wheel:
    package = environment.packages["cntk"]
    modules = {
        name.partition("/site-packages/")[2]: path
        for name, path in _files(environment, package).items()
        if ".dist-info/" not in name and not name.endswith(".pyc")
    }
    requires = [f"libcntk=={variant.release}", *pypi_requirements(variant)]
    return Wheel("cntk", _version(package.version, [package]), tag, requires, modules)


def keras(environment: Environment, tag: str) -> Wheel:
    """A wheel has one dist-info, so those of Keras' three packages go in as egg-info files."""
    package, modules = environment.packages["cntk-keras"], {}
    for name, path in _files(environment, package).items():
        folder, is_metadata, rest = name.partition("/site-packages/")[2].partition(".dist-info/")
        if rest == "METADATA":
            modules[f"{folder}.egg-info"] = path
        elif not is_metadata and not name.endswith(".pyc"):
            modules[folder] = path
    return Wheel(package.name, _version(package.version, [package]), tag, modules=modules)


def _tool(environment: Environment) -> Wheel:
    """Packs what `create --venv` adds. conda's hooks and their paths are of no use there."""
    packages = [environment.packages[name] for name in TOOL_PACKAGES]
    listed = {name: path for p in packages for name, path in _files(environment, p).items()}
    unused = re.compile(r"etc/conda/|lib/cntk/python/|libexec/cntk/(?!first-check)")
    wheel = Wheel(TOOL, _version(__version__, packages))
    wheel.data.update({name: path for name, path in listed.items() if not unused.match(name)})
    return wheel


def _native(environment: Environment, name: str) -> list[Wheel]:
    """Packs that package, and then those of ours that it depends on."""
    package = environment.packages[name]
    contents = _files(environment, package)
    wheels = [Wheel(name, _version(package.version, [package]), data={**contents})]
    for needed in (spec.split()[0] for spec in package.record["depends"]):
        if needed.startswith("cntk-"):
            version = environment.packages[needed].version
            wheels[0].requires.append(needed if needed == "cntk-cuda" else f"{needed}=={version}")
            wheels += _native(environment, needed)
    return wheels


def wheels(environment: Environment, variant: Variant) -> list[Wheel]:
    """The stack comes first, and the tool second."""
    tag = f"{variant.python_tag.replace('py', 'cp')}-{variant.python_entry.abi}-linux_x86_64"
    native = _native(environment, "libcntk")
    libraries = [path for wheel in native for path in wheel.data.values() if isinstance(path, Path)]
    native.append(_runtime(environment, libraries))
    native[0].requires.append("cntk-runtime==1")
    for wheel in native:
        wheel.requires += nvidia_requirements(variant) if wheel.name == "cntk-cuda-bridge" else []

    parts = [*native, _python_side(environment, variant, tag)]
    version = _version(variant.release, environment.packages.values())
    stack = Wheel(variant.stack, version, tag, [wheel.pin for wheel in parts])
    installed = _files(environment, environment.packages[variant.stack]).values()
    stack.modules = {path.name: path for path in installed if path.suffix == ".egg-info"}
    return [stack, _tool(environment), *parts]
