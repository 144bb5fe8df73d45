"""Files that are not what their owner thinks. None of these needs CNTK, or installs anything."""

import gzip
import json
import random
from pathlib import Path

import pytest
from python import file_kinds

from cntk_env import cli
from cntk_env.models import dictionary, kinds, wire
from cntk_env.models.network import OPERATIONS

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
FILES = {
    "empty": (b"", "is empty"),
    "git-lfs-pointer": (POINTER.encode(), "git lfs pull"),
    "html": (b"\xef\xbb\xbf\r\n<!DOCTYPE html><html>Not found</html>", "an HTML page"),
    "archive": (gzip.compress(b"a model"), "Unpack it first"),
    "unknown": (random.Random(0).randbytes(5000), "not a model"),
}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("action", [["info"], ["export", "--output", "new.onnx"]])
def test_a_file_that_is_no_model_is_named(capsys, user, kind, action):
    Path("old.model").write_bytes(FILES[kind][0])
    assert cli.main(["model", *action, "old.model", "--json"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["kind"] == kind
    assert FILES[kind][1] in printed.err
    assert not Path(user["CNTK_ENV_HOME"]).exists()


@pytest.mark.parametrize("kind", FILES)
def test_load_model_calls_it_the_same(kind):
    Path("old.model").write_bytes(FILES[kind][0])
    said = file_kinds.fault(FILES[kind][0], "model")
    assert kinds.identify(Path("old.model")).sentence == f"old.model {said}"


def test_both_know_a_file_of_kerass():
    Path("old.model").write_bytes(start := b"\x89HDF\r\n\x1a\n")
    assert kinds.identify(Path("old.model")).is_keras
    assert "as Keras saves it" in file_kinds.fault(start, "model")


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("train.cntk", b"\xef\xbb\xbf# caf\xe9\r\ncommand = Train\r\n", "`cntk-env source link`"),
        ("NET.BS", "x = 1".encode("utf-16"), "modelPath"),
        ("damaged.cntk", FILES["unknown"][0], "not a model, or a damaged one"),
        ("Program.cs", b"using CNTK;", "has a .NET package"),
    ],
)
def test_the_files_of_other_languages_lead_somewhere(capsys, name, data, words):
    Path(name).write_bytes(data)
    assert cli.main(["model", "info", name]) == 1
    assert words in capsys.readouterr().err


def test_brainscripts_trainer_state_leads_to_its_model(capsys):
    state = "BVersion\0".encode("utf-16-le") + bytes(8) + "EVersion\0BCKP\0".encode("utf-16-le")
    Path("net.3.ckp").write_bytes(state)
    assert cli.main(["model", "info", "net.3.ckp"]) == 1
    assert "that name without .ckp" in capsys.readouterr().err
    assert "that name without .ckp" in file_kinds.fault(state, "model")
    Path("net.3").write_bytes(b"")
    cli.main(["model", "info", "net.3.ckp"])
    assert "net.3 is empty" in capsys.readouterr().err


def test_a_folder_and_a_missing_file_are_named(capsys):
    assert cli.main(["model", "info", "."]) == cli.main(["model", "info", "gone.model"]) == 1
    first, second = capsys.readouterr().err.splitlines()
    assert "is not a file" in first
    assert "gone.model" in second


def test_dictionaries_nested_past_the_limit_are_refused(capsys):
    entries = {"leaf": "text"}
    for _ in range(100):
        entries = {"inner": entries}
    dictionary.write(Path("deep.model"), entries)
    assert cli.main(["model", "info", "deep.model"]) == 1
    assert "more than 30 deep" in capsys.readouterr().err


def test_blocks_nested_past_the_limit_are_refused(capsys):
    """CNTK itself would take years to build such a model."""
    maps = {f"block_function_composite_arguments_map_{part}": [] for part in ("keys", "values")}
    functions = [{"uid": "0", "op": dictionary.Count(OPERATIONS.index("Tanh")), "inputs": []}]
    for depth in range(1, 60):
        block = {"uid": str(depth), "op": dictionary.Count(OPERATIONS.index("Block")), "inputs": []}
        functions.append(block | maps | {"block_function_composite": {"root": str(depth - 1)}})
    model = {"root": "59", "inputs": [], "primitive_functions": functions}
    dictionary.write(Path("deep.model"), model | {"type": "", "uid": "", "version": 1})
    assert cli.main(["model", "info", "deep.model"]) == 1
    assert "nested more than 50 deep" in capsys.readouterr().err


def test_a_dictionary_comes_back_as_it_was_written():
    entries = {
        "flag": True,
        "sizes": [dictionary.Count(2**40), -3, 0.1],
        "inner": {"name": "caf\u00e9"},
    }
    dictionary.write(Path("written"), entries)
    assert dictionary.read(memoryview(Path("written").read_bytes())) == entries
    with pytest.raises(wire.CutShort):
        dictionary.read(memoryview(Path("written").read_bytes()[:-2]))
