"""The traits of real owners' files, the options for a lean file, and what the proof catches."""

import shlex
import shutil
import sys
from pathlib import Path

import numpy
import pytest
from support import ROOT, program, run, tool

from cntk_env.models import dictionary, kinds
from cntk_env.models.network import Network

pytestmark = pytest.mark.xdist_group("owners' files")


def shapes(values):
    return {value["name"]: value["shape"] for value in values}


@pytest.fixture
def agrees(site, tmp_path):
    """Holds new.onnx to what CNTK answers with that model, for each item of a padded batch."""

    def check(model):
        copy = shutil.copy(model, tmp_path / "judge")
        program(site.stack(), "record_answers.py", copy)
        judged = program(
            Path(sys.prefix), "in_runtime.py", "onnxruntime", "new.onnx", f"{copy}.npz"
        )
        return judged == {"new": "ok"}

    return check


@pytest.mark.parametrize(
    ("name", "judge"),
    [
        ("placeholder.model", "fed.model"),
        ("tagger.dnn", "before v1.model"),
        ("window.model", "window.model"),
        ("chances in a loop.model", "chances in a loop.model"),
    ],
)
def test_a_real_trait_is_no_reason_to_refuse(model, owned, agrees, name, judge):
    (x,) = model("export", owned / name, "--output", "new.onnx")["inputs"]
    assert (x["dtype"], x["shape"], x["lengths"]) == ("float32", ["batch", "time", 4], "x_lengths")
    assert agrees(owned / judge)
    assert model("info", "new.onnx")["inputs"][0]["lengths"] == "x_lengths"


def test_a_count_with_the_uid_of_its_node(model, owned, agrees):
    """That is how CNTK reads the batch normalisation of an early V1 file."""
    network = Network(kinds.identify(owned / "before v1.model").entries)
    (node,) = (each for each in network.primitives if each.op == "BatchNormalization")
    count = network.operands(node)[5]
    doubled = network.with_variables({count: network.variables[count] | {"uid": node.uid}})
    dictionary.write(Path("doubled.model"), doubled.entries)
    model("export", "doubled.model", "--output", "new.onnx")
    assert agrees(owned / "before v1.model")


def test_padding_beyond_the_longest_sequence_changes_nothing(model, owned, predict):
    model("export", owned / "mean of all steps.model", "--output", "new.onnx")
    x = numpy.random.default_rng(0).normal(size=(2, 9, 4)).astype("float32")
    numpy.savez("data.npz", x=x, x_lengths=[4, 4])
    (means,) = predict("new.onnx", "data.npz").values()
    assert numpy.ravel(means) == pytest.approx(x[:, :4].mean(1).ravel(), abs=1e-6)


def test_indices_that_start_at_one(model, owned, predict):
    model("export", owned / "from one.model", "--output", "new.onnx")
    numpy.savez("data.npz", x=numpy.float32([[1, 5000, 77, 2]]))
    network = Network(kinds.identify(owned / "from one.model").entries)
    (table,) = (each["value"] for each in network.variables.values() if each["shape"] == (2, 5000))
    ((rows,),) = predict("new.onnx", "data.npz").values()
    assert rows == numpy.frombuffer(table.data, "float32").reshape(-1, 2)[[0, 4999, 76, 1]].tolist()


def test_a_node_becomes_the_input(model, owned, predict):
    arguments = "export", owned / "parts.model", "--output", "new.onnx", "--inputs", "middle"
    assert (
        "both an input and an output"
        in model(*arguments, "--outputs", "middle", status=1)["message"]
    )
    assert shapes(model(*arguments)["inputs"]) == {"middle": ["batch", 4]}
    numpy.savez("data.npz", middle=numpy.float32([[0, 1, 2, 3]]))
    ((found,),) = predict("new.onnx", "data.npz").values()
    assert found == pytest.approx(numpy.exp([0, 1, 2, 3]))


@pytest.mark.parametrize(
    ("name", "inputs", "outputs"),
    [
        ("resnet20 and loss.model", {"image": ["batch", 3, 32, 32]}, {"scores": ["batch", 10]}),
        ("words.checkpoint", {"words": ["batch", "time"]}, {"kind": ["batch", 3]}),
    ],
)
def test_the_printed_command_makes_the_lean_file(site, owner, model, owned, name, inputs, outputs):
    arguments = "model", "export", owned / name, "--output", "my $net.onnx", "-p", site.stack()
    command = tool(*arguments, env=owner).stdout.splitlines()[-1]
    assert "For a leaner file" not in run("sh", "-c", command, env=owner).stdout
    assert shlex.split(command)[5] == "my $net-lean.onnx"
    info = model("info", "my $net-lean.onnx")
    assert (shapes(info["inputs"]), shapes(info["outputs"])) == (inputs, outputs)


def test_ids_give_cntks_numbers(site, model, owned, predict):
    words, lengths = [[5, 99999, 0], [7, 1, -1]], [3, 2]
    numpy.savez("data.npz", words=words, words_lengths=lengths)
    arguments = "export", owned / "words.model", "--output", "new.onnx", "--ids", "words"
    model(*arguments, "--sample", "data.npz")
    code = "import cntk, sys; words = cntk.Value.one_hot([[5, 99999, 0], [7, 1]], 100000); "
    code += "print(*cntk.load_model(sys.argv[1]).eval(words).ravel())"
    right = run(site.stack() / "bin/python", "-c", code, owned / "words.model").stdout.split()
    found = numpy.ravel(predict("new.onnx", "data.npz")["kind"])
    assert found == pytest.approx([*map(float, right)], abs=1e-5)


@pytest.mark.parametrize(
    ("more", "sample", "words"),
    [
        (["--no-time"], None, "cannot drop the time axis"),
        (["--ids", "word"], None, "the inputs are words"),
        (["--ids", "words"], {"words": [[100000]]}, "from 0 to 99999"),
        (["--ids", "words"], {"words": [[1, 2]], "words_lengths": [3]}, "from 1 to 2"),
    ],
)
def test_a_wrong_option_is_named(model, owned, more, sample, words):
    if sample:
        numpy.savez("data.npz", **sample)
        more = [*more, "--sample", "data.npz"]
    result = model("export", owned / "words.model", "--output", "new.onnx", *more, status=1)
    assert words in result["message"]
    assert not Path("new.onnx").exists()


def test_a_proof_that_saw_a_constant_asks_for_a_sample(model, owned):
    arguments = "export", owned / "asleep.model", "--output", "new.onnx"
    numpy.savez("quiet.npz", x=numpy.ones((3, 4)))
    numpy.savez("loud.npz", x=numpy.arange(12).reshape(3, 4) * 1e4)
    for more in ([], ["--sample", "quiet.npz"]):
        said = model(*arguments, *more, status=1)["message"]
        assert "could not tell the model from a constant" in said and "--sample" in said
    assert model(*arguments, "--sample", "loud.npz")["notes"] == []


def test_a_batch_size_that_was_not_proved_is_named(model, owned):
    arguments = "export", owned / "one at a time.model", "--output", "new.onnx"
    assert "on a batch of 3" in model(*arguments, status=1)["message"]
    numpy.savez("data.npz", x=numpy.arange(12).reshape(3, 4))
    (note,) = model(*arguments, "--sample", "data.npz")["notes"]
    assert "refused a batch of 3 from the sample" in note


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("ignores the lengths", "fed"),
        ("has a coarse sigmoid", "unlikely"),
        ("clips large numbers", "for pixels"),
        ("mixes a batch of five", "parts"),
        ("is wrong where a later node hides it", "for pixels"),
    ],
)
def test_the_proof_catches_a_converter_that(site, libraries, owner, owned, tmp_path, fault, name):
    def export(fault):
        arguments = libraries, ROOT, site.stack() / "bin/python", fault, tmp_path / f"{name}.model"
        return program(site.state / "toolchain", "export_with_a_fault.py", *arguments, env=owner)[
            name
        ]

    shutil.copy(owned / f"{name}.model", tmp_path)
    assert "differs from CNTK's" in export(fault)["message"]
    assert export("is right")["status"] == "ok"
