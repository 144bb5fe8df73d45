"""Tells what a file is from its bytes, without running anything that it names."""

import mmap
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cntk_env.catalog.other_languages import BRAINSCRIPT, DOTNET
from cntk_env.errors import CntkEnvError
from cntk_env.models import dictionary, wire

V1_START, V1_END = ("BCN\0".encode("utf-16-le"), "ECN\0".encode("utf-16-le"))
DICTIONARY_START = re.compile(rb"ktnc|\x08[\x01\x02]\x12[\x80-\xff]*[\x00-\x7f]\x0a")
ONNX_START = re.compile(rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]")
MODEL_KEYS = {"root", "inputs", "primitive_functions", "type", "uid", "version"}
TRAINER_STATE = ".ckp"
ONNX_GRAPH, ONNX_OPERATOR_SETS = 7, 8

# Each kind, as the end of the sentence "FILE is ...".
KINDS = {
    "model": "a CNTK 2 model",
    "checkpoint": "the model of a CNTK 2 checkpoint, with the trainer's state beside it",
    "trainer-state": "the trainer's half of a checkpoint. The model has that name without .ckp",
    "v1": "a CNTK model in the V1 format, as BrainScript writes it",
    "onnx": "an ONNX model already",
    "git-lfs-pointer": "a Git LFS pointer, and not the file itself. Fetch that with `git lfs pull`",
    "html": "an HTML page, as a failed download leaves it. Download the file again",
    "cut-short": "a model that is cut short. Copy or download it again",
    "empty": "empty",
    "archive": "an archive. Unpack it first",
    "hdf5": "an HDF5 file, as Keras saves it. Load it with Keras, and save its CNTK function",
    "brainscript": f"BrainScript, and no model: look for that at its modelPath. {BRAINSCRIPT}",
    "dotnet": f"a part of a .NET program, and no model. {DOTNET}",
    "unknown": "not a model, or a damaged one",
}
STARTS = {
    "empty": rb"\Z",
    "git-lfs-pointer": rb"(\xef\xbb\xbf)?version \S*git-lfs",
    "html": rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml.*?>\s*)?<(!doctype html|html|head|body|!--)",
    "archive": rb"PK\x03\x04|\x1f\x8b",
    "trainer-state": rb"B\0V\0e\0r\0s\0i\0o\0n\0|B\0C\0K\0P\0",  # BrainScript's
    "hdf5": rb"\x89HDF",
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
    def is_cntks(self) -> bool:
        return self.kind in ("model", "checkpoint", "v1")


def _dictionary_kind(path: Path, entries: dict[str, Any]) -> str:
    if entries.keys() >= MODEL_KEYS:
        return "checkpoint" if Path(f"{path}{TRAINER_STATE}").exists() else "model"
    if "Learners" in entries:
        return "trainer-state"
    return "cut-short" if entries.keys() & MODEL_KEYS else "unknown"


def _examine(path: Path, data: memoryview) -> ModelFile:
    start = bytes(data[:1024])
    for kind, pattern in STARTS.items():
        if re.match(pattern, start):
            return ModelFile(path, kind, data)
    if start.startswith(V1_START):
        return ModelFile(path, "v1" if data[-len(V1_END) :] == V1_END else "cut-short", data)
    if DICTIONARY_START.match(start):
        entries = dictionary.read(data)
        return ModelFile(path, _dictionary_kind(path, entries), data, entries)
    if ONNX_START.match(start):
        is_whole = dict(wire.fields(data)).keys() >= {ONNX_GRAPH, ONNX_OPERATOR_SETS}
        return ModelFile(path, "onnx" if is_whole else "cut-short", data)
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
