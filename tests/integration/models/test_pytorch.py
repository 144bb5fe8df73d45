"""Modules for PyTorch. Their judges share no code with the proof, and have another PyTorch."""

import copy
import importlib.util
import re
import shutil
import sys
from pathlib import Path

import numpy
import pytest
import torch
from support import PROGRAMS, ROOT, TOOL, program, run, slow

OURS = Path(sys.prefix)
RUFF = TOOL.with_name("ruff")


def refused(results):
    return {name: found["message"] for name, found in results.items() if found["status"] != "ok"}


def load(path):
    spec = importlib.util.spec_from_file_location("module", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.load()


def faults(site, folder, names):
    program(site.stack(), "record_answers.py", *(folder / f"{name}.model" for name in names))
    pairs = [folder / f"{name}.{end}" for name in names for end in ("py", "model.npz")]
    judged = program(OURS, "in_runtime.py", "pytorch", *pairs)
    assert sorted(judged) == sorted(names)
    return {name: said for name, said in judged.items() if said != "ok"}


@pytest.fixture(scope="module")
def zoo(site, export_all):
    (folder := site.folder / "modules").mkdir()
    names = program(site.stack(), "save_zoo.py", folder)
    results = export_all(folder, ".py")
    assert (sorted(results), refused(results)) == (sorted(names), {})
    return folder


def test_all_agree_on_padded_batches(site, zoo):
    names = {path.stem for path in zoo.glob("*.model")} - {"halves"}  # which CNTK runs on no CPU
    assert faults(site, zoo, names) == {}


def test_all_pass_ruff_and_need_only_pytorch(zoo):
    run(RUFF, "check", "--isolated", "--no-cache", zoo)
    sources = "".join(path.read_text() for path in zoo.glob("*.py"))
    imported = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", sources))
    assert imported == {"math", "pathlib", "torch"}


@pytest.mark.parametrize(
    ("name", "layers"),
    [
        ("classifier", {"Linear", "Dropout"}),
        ("residual", {"Conv2d", "BatchNorm2d", "Linear"}),
        ("tagger", {"Embedding", "LSTM", "Linear"}),
        ("translator", {"LSTM", "Linear"}),
        ("cudnn_gru", {"GRU"}),
    ],
)
def test_the_layers_are_pytorchs_own(zoo, name, layers):
    assert {type(layer).__name__ for layer in load(zoo / f"{name}.py").children()} == layers


def test_train_brings_dropout_back(zoo):
    torch.manual_seed(0)
    model, x = load(zoo / "classifier.py"), torch.randn(50, 3, 9, 10)
    assert (model.dropout1.p, model.training) == (0.2, False)
    assert torch.equal(model(x), model(x))
    assert not torch.equal(model.train()(x), model(x))


@pytest.mark.parametrize("name", ["residual", "tagger", "unusual_cells", "sentiment"])
def test_a_copy_runs_on_another_device_and_in_another_type(zoo, name):
    """The device "meta" has no numbers, but fails on any tensor that has stayed on the CPU."""
    model = copy.deepcopy(load(zoo / f"{name}.py")).to("meta", torch.float64).train()
    shape = {"residual": (2, 3, 9, 10), "tagger": (2, 5, 30)}.get(name, (2, 5, 7))
    lengths = {} if name == "residual" else {"words_lengths": torch.tensor([5, 2])}
    found = model(torch.zeros(shape, dtype=torch.float64, device="meta"), **lengths)
    assert (found.device.type, found.dtype, len(found)) == ("meta", torch.float64, 2)


def test_training_follows_cntks(site, export_all, tmp_path):
    right = program(site.stack(), "train_in_cntk.py", tmp_path)
    assert refused(export_all(tmp_path, ".py")) == {}
    found = program(OURS, "train_in_pytorch.py", tmp_path, *right)
    for name, answers in right.items():
        assert found[name]["losses"] == pytest.approx(answers["losses"], rel=1e-3), name
        assert found[name]["predictions"] == pytest.approx(answers["predictions"], abs=2e-3), name
    assert sum(each.numel() for each in load("tied.py").parameters()) == 9 * 4 + 9 * 16 + 2 * 4
    trained = {name.split(".")[0] for name, _ in load("with_frozen_layers.py").named_parameters()}
    assert trained == {"bn1", "dense2"}


def test_every_primitive_exports(site, model, export_all, tmp_path):
    """CNTK's gradient of a weighted loss is not that of its value, and a root has none below 0."""
    program(site.stack(), "save_zoo.py", tmp_path, PROGRAMS / "primitives.py")
    said = refused(export_all(tmp_path, ".py"))
    assert sorted(said) == ["in_float64", "losses", "one_operand"]
    assert "the gradient of the input" in said["losses"] and "--sample" in said["one_operand"]
    numpy.savez("positive.npz", numpy.random.default_rng(0).uniform(0.1, 2, (5, 2, 3)))
    model("export", "one_operand.model", "--output", "new.py", "--sample", "positive.npz")
    run(RUFF, "check", "--isolated", "--no-cache", tmp_path)


@pytest.mark.parametrize(("first_seed", "count"), [(300, 12), slow(312, 600)])
def test_random_graphs_export_or_are_refused(site, export_all, tmp_path, first_seed, count):
    program(site.stack(), "random_graphs.py", tmp_path, first_seed, count, 1)
    results = export_all(tmp_path, ".py")
    said = refused(results)
    reasons = "more than 3 axes|from a constant"
    assert {name: x for name, x in said.items() if not re.search(reasons, x)} == {}
    assert len(said) <= count / 6
    assert faults(site, tmp_path, results.keys() - said.keys()) == {}


def test_resnet_20_is_short(model, owned):
    model("export", owned / "resnet20.model", "--output", "new.py", "--no-time")
    source = Path("new.py").read_text()
    assert len(source.splitlines()) < 150
    assert source.count("nn.Conv2d") == 21 and "self.scores = nn.Linear(64, 10)" in source


def test_any_name_becomes_a_safe_one(model, owned):
    result = model("export", owned / "odd names.model", "--output", "caf\u00e9 $(new).py")
    assert [each["name"] for each in result["inputs"]] == ["lambda_", "torch_", "node_1_x", "self_"]
    module = load("caf\u00e9 $(new).py")
    assert {*dict(module.named_children())} == {"forward_", "grosse_raise_SystemExit", "training_"}
    assert module(*torch.ones(4, 2, 3)).shape == (2, 3)


def test_the_options_work_as_for_onnx(site, model, owned):
    arguments = "export", owned / "words.checkpoint", "--output", "new.py", "--outputs", "kind"
    model(*arguments, "--ids", "words")
    code = "import cntk, sys; words = cntk.Value.one_hot([[5, 99999, 0], [7, 1]], 100000); "
    code += "print(*cntk.load_model(sys.argv[1]).eval(words).ravel())"
    right = run(site.stack() / "bin/python", "-c", code, owned / "words.model").stdout.split()
    found = load("new.py")(torch.tensor([[5, 99999, 0], [7, 1, -1]]), words_lengths=[3, 2])
    assert found.ravel().tolist() == pytest.approx([*map(float, right)], abs=1e-5)

    model("export", owned / "parts.model", "--output", "part.py", "--inputs", "middle")
    assert load("part.py")(middle=torch.ones(1, 4)).ravel().tolist() == pytest.approx([numpy.e] * 4)


def test_a_refusal_leaves_nothing_and_overwrites_nothing(model, files, tmp_path):
    said = model("export", files / "metric.model", "--output", "new.py", status=1)["message"]
    assert re.search(r"EditDistanceError.* cannot be exported", said)
    Path("new.pt").write_text("mine")
    said = model("export", files / "plain.model", "--output", "new.py", status=1)["message"]
    assert "new.pt exists" in said and Path("new.pt").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.pt", "scratch"]


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        ("stops a gradient", "parts", "the gradient of the input x"),
        ("freezes a weight", "parts", "the gradient of the weights"),
        ("counts the padding in its statistics", "before v1", "the gradient of"),
    ],
)
def test_the_proof_catches_a_converter_that(site, converters, owner, owned, fault, name, words):
    """Each of these modules would predict rightly."""
    path = Path(shutil.copy(owned / f"{name}.model", ".")).absolute()
    arguments = ROOT, site.stack() / "bin/python", fault, path
    result = program(converters[".py"], "export_with_a_wrong_gradient.py", *arguments, env=owner)
    assert words in result[name]["message"]


def test_the_manuals_python_runs(model, owned):
    model("export", owned / "resnet20.model", "--output", "new.onnx", "--no-time")
    model("export", owned / "resnet20.model", "--output", "new.py", "--no-time")
    for output in ("words.onnx", "words.py"):
        model("export", owned / "words.model", "--output", output, "--ids", "words")
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/models.md").read_text())
    checks = """
assert scores.shape == (5, 10)
assert numpy.allclose(kinds, same_kinds.detach(), atol=1e-5)
before, after = (dict(each.named_parameters()) for each in (new.load(), tuned))
assert all((before[name] != after[name]).any() for name in before)
assert torch.equal(tuned(images), model.eval()(images))
"""
    assert len(blocks) == 4
    run(sys.executable, "-c", "\n".join([*blocks, checks]))
