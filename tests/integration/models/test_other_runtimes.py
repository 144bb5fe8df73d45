"""Exported files, in the runtimes that owners take them to. CNTK's recorded answers judge them."""

import shutil

import onnx
import pytest
from support import ROOT, program, run

pytestmark = pytest.mark.xdist_group("other runtimes")
WITHOUT_TIME = ["classifier", "residual", "even_kernels", "autoencoder", "unpooling", "branches"]
WITHOUT_TIME += ["any_image_size", "two_towers", "with_its_loss", "doubles", "dilated", "resnet20"]


@pytest.fixture(scope="module")
def elsewhere(site):
    """An environment with no CNTK."""
    prefix = site.folder / "elsewhere"
    specs = "python=3.11", "pip", "onnxruntime=1.16", "onnx"
    site.install(prefix, *specs)
    pip = prefix / "bin/python", "-m", "pip", "install", "--no-deps", "--no-compile"
    run(*pip, "opencv-python-headless>=4.12,<5", "openvino", env=site.variables)
    return prefix


@pytest.fixture(scope="module")
def zoo(site, export_all, model, owned):
    """Its folder, and the result of each export."""
    (folder := site.folder / "zoo").mkdir()
    names = program(site.stack(), "save_zoo.py", folder)
    results = export_all(folder)
    assert {name: found.get("message") for name, found in results.items()} == dict.fromkeys(names)
    # No CPU can run that one in CNTK.
    program(
        site.stack(), "record_answers.py", *{*folder.glob("*.model")} - {folder / "halves.model"}
    )

    shutil.copy(owned / "resnet20.model", folder)
    model("export", folder / "resnet20.model", "--output", folder / "resnet20.onnx", "--no-time")
    program(site.stack(), "record_answers.py", "--no-time", folder / "resnet20.model")
    return folder, results


def faults(elsewhere, runtime, folder, names):
    pairs = [folder / f"{name}.{end}" for name in names for end in ("onnx", "model.npz")]
    results = program(elsewhere, "in_runtime.py", runtime, *pairs)
    assert sorted(results) == sorted(names)
    return {name: said for name, said in results.items() if said != "ok"}


def test_recurrences_become_onnxs_own_layers(zoo):
    folder, results = zoo
    operators = {node.op_type for node in onnx.load(folder / "sentiment.onnx").graph.node}
    assert {"LSTM", "GRU"} <= operators and not {"Scan", "Loop"} & operators
    assert "an equal network that a CPU can run" in results["cudnn_gru"]["notes"][0]
    assert results["any_image_size"]["inputs"][0]["shape"] == ["batch", 3, "free", "free_2"]


def test_all_agree_on_padded_batches_in_an_old_onnxruntime(elsewhere, zoo):
    folder, results = zoo
    version = run(elsewhere / "bin/python", "-c", "import onnxruntime as o; print(o.__version__)")
    assert version.stdout.startswith("1.16.")
    assert faults(elsewhere, "onnxruntime", folder, {*results, "resnet20"} - {"halves"}) == {}


def test_every_primitive_loads_in_an_old_onnxruntime(site, elsewhere, export_all, tmp_path):
    names = program(site.stack(), "save_zoo.py", tmp_path, ROOT / "tests/programs/primitives.py")
    results = export_all(tmp_path)
    assert {name: found.get("message") for name, found in results.items()} == dict.fromkeys(names)
    code = "import sys, onnxruntime; [*map(onnxruntime.InferenceSession, sys.argv[1:])]"
    run(elsewhere / "bin/python", "-c", code, *(f"{name}.onnx" for name in names))


@pytest.mark.parametrize("runtime", ["opencv", "openvino"])
def test_those_with_no_recurrence_agree(elsewhere, zoo, runtime):
    """Only OpenVINO has ROI pooling."""
    names = WITHOUT_TIME + ["regions"] * (runtime == "openvino")
    assert faults(elsewhere, runtime, zoo[0], names) == {}


def test_recurrences_agree_in_openvino(elsewhere, zoo):
    names = ["tagger", "sentiment", "unusual_cells", "attention", "video", "translator"]
    assert faults(elsewhere, "openvino", zoo[0], [*names, "cudnn_lstm", "cudnn_gru"]) == {}


def test_resnet_20_is_lean(zoo):
    graph = onnx.load(zoo[0] / "resnet20.onnx").graph
    operators = [node.op_type for node in graph.node]
    assert operators.count("Conv") == 21
    assert {*operators} == {
        "Conv",
        "BatchNormalization",
        "Relu",
        "Add",
        "GlobalAveragePool",
        "Flatten",
        "Gemm",
    }
    assert {"scores.W", "b"} <= {each.name for each in graph.initializer}
