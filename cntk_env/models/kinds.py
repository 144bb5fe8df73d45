"""Tells what a file is from its bytes, without running anything that it names."""

import mmap
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cntk_env import catalog
from cntk_env.catalog.other_languages import BRAINSCRIPT, DOTNET
from cntk_env.errors import CntkEnvError
from cntk_env.models import dictionary, wire
from cntk_env.system import files

# The guards use the same table, in a CNTK whose Python cannot import this tool.
TABLE = files.read_json(catalog.INPUTS / "runtime/python/file_kinds.json")
V1_END, MODEL_KEYS = TABLE["end of v1"].encode(), set(TABLE["keys of a model"])
TRAINER_STATE = ".ckp"
ONNX_GRAPH, ONNX_OPERATOR_SETS = 7, 8

# Each kind, as the end of the sentence "FILE is ...".
KINDS: dict[str, str] = TABLE["sentences"] | {
    "model": "a CNTK 2 model",
    "checkpoint": "the model of a CNTK 2 checkpoint, with the trainer's state beside it",
    "v1": "a CNTK model in the V1 format, as BrainScript writes it",
    "hdf5": "an HDF5 file, as Keras saves it",
    "onnx": "an ONNX model already",
    "brainscript": f"BrainScript, and no model: look for that at its modelPath. {BRAINSCRIPT}",
    "dotnet": f"a part of a .NET program, and no model. {DOTNET}",
}
# Models are given these endings too, so a file's name counts only once its bytes have said nothing.
BRAINSCRIPT_ENDINGS = (".cntk", ".bs", ".ndl", ".mel")
DOTNET_ENDINGS = (".cs", ".fs", ".vb", ".csproj", ".fsproj", ".vbproj", ".sln", ".dll", ".exe")
TEXT = re.compile(rb"(\xff\xfe|\xfe\xff).*|[^\0-\x08]*", re.DOTALL)


@dataclass(frozen=True)
class ModelFile:
    path: Path
    kind: str
    data: memoryview
    entries: dict[str, Any] = field(default_factory=dict)  # of a CNTK 2 model

    @property
    def sentence(self) -> str:
        return f"{self.path} is {KINDS[self.kind]}"

    @property
    def is_keras(self) -> bool:
        return self.kind == "hdf5"

    @property
    def runs_in_cntk(self) -> bool:
        return self.kind in ("model", "checkpoint", "v1") or self.is_keras


def _dictionary_kind(path: Path, entries: dict[str, Any]) -> str:
    if entries.keys() >= MODEL_KEYS:
        return "checkpoint" if Path(f"{path}{TRAINER_STATE}").exists() else "model"
    if "Learners" in entries:
        return "trainer-state"
    return "cut-short" if entries.keys() & MODEL_KEYS else "unknown"


def _examine(path: Path, data: memoryview) -> ModelFile:
    start = bytes(data[:1024])
    kind = next(kind for kind, pattern in TABLE["starts"] if re.match(pattern.encode(), start))
    if kind == "v1":
        return ModelFile(path, "v1" if data[-len(V1_END) :] == V1_END else "cut-short", data)
    if kind in ("dictionary", "large-dictionary"):
        entries = dictionary.read(data)
        return ModelFile(path, _dictionary_kind(path, entries), data, entries)
    if kind == "onnx":
        is_whole = dict(wire.fields(data)).keys() >= {ONNX_GRAPH, ONNX_OPERATOR_SETS}
        return ModelFile(path, "onnx" if is_whole else "cut-short", data)
    if kind != "unknown":
        return ModelFile(path, kind, data)
    if path.suffix.lower() in BRAINSCRIPT_ENDINGS and TEXT.fullmatch(start):
        return ModelFile(path, "brainscript", data)
    return ModelFile(path, "dotnet" if path.suffix.lower() in DOTNET_ENDINGS else "unknown", data)


def identify(path: Path) -> ModelFile:
    if path.exists() and not path.is_file():
        raise CntkEnvError(f"{path} is not a file")
    with path.open("rb") as stream:
        has_bytes = path.stat().st_size > 0
        data = memoryview(
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if has_bytes else b""
        )
    try:
        return _examine(path, data)
    except wire.CutShort:
        return ModelFile(path, "cut-short", data)
    except (wire.Malformed, KeyError, TypeError, struct.error):
        return ModelFile(path, "unknown", data)
    except CntkEnvError as error:
        raise CntkEnvError(f"{path} cannot be read: {error}") from None
