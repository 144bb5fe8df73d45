"""The records that recipes/catalog.yaml is read into. That file explains each field."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from types import MappingProxyType
from typing import Any, get_args, get_origin, get_type_hints

from cntk_env.errors import CntkEnvError


@dataclass(frozen=True)
class Source:
    file: str
    sha256: str


@dataclass(frozen=True)
class CudaEntry:
    cudnn: str
    nccl: str
    oldest_capability: str
    native_capability: str
    drivers: Mapping[str, str]
    families: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    wheels: tuple[str, ...] = ()


@dataclass(frozen=True)
class WindowsEntry:
    full: tuple[str, ...] = ()
    packages: Mapping[str, Source] = field(default_factory=dict)
    kernel: tuple[Source, ...] = ()
    interpreter: tuple[Source, ...] = ()


@dataclass(frozen=True)
class PythonEntry:
    wheel: str
    abi: str
    runner: tuple[str, ...]
    pillow: Source
    requires: tuple[str, ...]
    full: tuple[str, ...]
    releases: tuple[str, ...] = ()
    patches: tuple[str, ...] = ()
    windows: WindowsEntry = WindowsEntry()

    @property
    def full_versions(self) -> dict[str, str]:
        return {usual_name(pin): pin.split("=")[1] for pin in self.full}


@dataclass(frozen=True)
class ReleaseEntry:
    mkl_dnn: str
    cuda: str
    patches: tuple[str, ...]
    wheels: Mapping[str, Mapping[str, Source]]
    bridges: tuple[str, ...] = ()


@dataclass(frozen=True)
class Catalog:
    defaults: Mapping[str, str]
    platforms: tuple[str, ...]
    pythons: Mapping[str, PythonEntry]
    cudas: Mapping[str, CudaEntry]
    releases: Mapping[str, ReleaseEntry]
    windows_requires: Mapping[str, tuple[str, ...]]
    windows_kernel: Mapping[str, tuple[Source, ...]]
    sources: Mapping[str, Source]
    configure_supplied: Mapping[str, tuple[str, ...]]

    def __post_init__(self) -> None:
        cudas = [name for entry in self.releases.values() for name in (entry.cuda, *entry.bridges)]
        references = [(name, self.cudas.keys()) for name in cudas]
        for python in self.pythons.values():
            references += [(name, self.sources.keys()) for name in python.runner]
            references += [(name, self.releases.keys()) for name in python.releases]
        for name, known in references:
            if name not in known:
                raise CntkEnvError(f"the catalog names {name}, which has no entry in it")


def convert(kind: Any, value: Any, where: str) -> Any:
    """Turns parsed YAML into the given type, or says where it does not fit."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is tuple and isinstance(value, list):
        return tuple(convert(parts[0], item, where) for item in value)
    if origin is Mapping and isinstance(value, dict):
        keys = [convert(str, key, where) for key in value]
        return MappingProxyType({k: convert(parts[1], value[k], f"{where}/{k}") for k in keys})
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        types = get_type_hints(kind)
        try:
            return kind(**{k: convert(types[k], v, f"{where}/{k}") for k, v in value.items()})
        except (KeyError, TypeError) as error:
            raise CntkEnvError(f"{where} has an unknown field, or lacks one: {error}") from None
    if kind is str and isinstance(value, str):
        return value
    raise CntkEnvError(f"{where} has {value!r}, where a {(origin or kind).__name__} belongs")


def usual_name(spec: str) -> str:
    """Gives the name that pip and users know, such as matplotlib for matplotlib-base=3.3."""
    return re.split("[=<]", spec.replace("-base", ""))[0]
