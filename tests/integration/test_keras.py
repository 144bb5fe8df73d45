"""Our Keras beside the same Keras on TensorFlow, and the files that other Keras have saved."""

import json
import zipfile

import pytest
from pytest import approx
from support import NEWEST, PROGRAMS, program, run, slow, software_gpu

from cntk_env import catalog

ON_TENSORFLOW = json.loads((PROGRAMS / "keras/on-tensorflow.json").read_text())
ONLY_FOR_TENSORFLOW = """backend.get_session backend.set_session optimizers.TFOptimizer
    backend.manual_variable_initialization layers.CuDNNGRU layers.CuDNNLSTM"""
MISSING = "backend.ctc_batch_cost backend.ctc_decode backend.ctc_label_dense_to_sparse"
SETTINGS = """backend.backend backend.cast_to_floatx backend.epsilon backend.floatx
    backend.image_data_format backend.image_dim_ordering backend.normalize_data_format
    backend.set_epsilon backend.set_floatx backend.set_image_data_format
    backend.set_image_dim_ordering"""
BASE_CLASSES = """backend.Function constraints.Constraint initializers.Initializer layers.Layer
    layers.ConvRecurrent2D layers.Recurrent layers.Wrapper optimizers.Optimizer
    regularizers.Regularizer"""
WITHOUT_A_ROW = [ONLY_FOR_TENSORFLOW, MISSING, SETTINGS, BASE_CLASSES]


def difference(found, right, closeness):
    """Each array is given as its shape, its length, and its products with two random vectors."""
    if isinstance(found, str) or len(found) != len(right):
        return found
    for ours, theirs in zip(found, right, strict=True):
        slack = 2 * closeness * (theirs[1] + 0.5) if closeness else 2e-3 * (theirs[1] + 0.05)
        if ours[0] != theirs[0] or ours[1:] != approx(theirs[1:], abs=slack):
            return ours, theirs
    return None


def differences(found):
    by_row = {
        title: difference(found[title], ON_TENSORFLOW[title], closeness)
        for title, closeness in found["closeness"].items()
    }
    return {title: each for title, each in by_row.items() if each is not None}


@pytest.mark.parametrize("python", ["3.6", slow("2.7"), slow("3.5"), slow(NEWEST)])
def test_each_row_gives_tensorflows_numbers(with_keras, user, python):
    command = [with_keras(python) / "bin/python", "-B", PROGRAMS / "keras/run.py"]
    found = json.loads(run(*command, env=user | {"OMP_NUM_THREADS": "1"}).stdout)
    assert set(found["closeness"]) == set(ON_TENSORFLOW) - {"public names"}
    assert differences(found) == {}

    lacking = set(ON_TENSORFLOW["public names"]) - set(found["covered names"])
    lacking = {name for name in lacking if not name.endswith((".get", "serialize"))}
    assert lacking == set(" ".join(WITHOUT_A_ROW).split())


@pytest.mark.slow
def test_rows_on_the_software_gpu(site, user, tmp_path):
    site.stack("3.6", "gpu")
    site.install(tmp_path / "env", "python=3.6", "cntk-gpu-stack=2.7", "cntk-keras")
    words = ["Conv1D", "DepthwiseConv2D", "Conv2DTranspose 3 3", "LSTM 2 unroll", "large step"]
    command = [*software_gpu(), tmp_path / "env/bin/python", "-B", PROGRAMS / "keras/run.py"]
    assert differences(json.loads(run(*command, *words, env=user).stdout)) == {}


@pytest.fixture
def stored(site, with_keras, user, tmp_path):
    """Runs stored_models.py with our Keras, or with Keras 2.2.4 as it was up to our release 0.4."""
    prefix = with_keras()
    wheel = site.state / "sources" / catalog.document()["sources"]["keras"]["file"]
    zipfile.ZipFile(wheel).extractall(tmp_path / "faulty")
    faulty = {"PYTHONPATH": tmp_path / "faulty", "KERAS_BACKEND": "cntk"}

    def call(*arguments, is_faulty=False):
        variables = user | (faulty if is_faulty else {})
        return program(prefix, "keras/stored_models.py", *arguments, env=variables, cwd=tmp_path)

    return call


@pytest.mark.parametrize("is_faulty", [True, False])
def test_a_stored_model_predicts_as_it_was_trained_to(stored, is_faulty):
    trained, _ = stored("save", is_faulty=is_faulty)
    loaded, told = stored("load")
    for kind, ways in loaded.items():
        for way, (outcome, predictions) in ways.items():
            assert predictions == approx(trained[kind], abs=1e-5), (kind, way)
            needs_the_remedy = is_faulty and kind == "transposed" and "from" in way
            assert (outcome == "remedied") == needs_the_remedy, (kind, way)
    assert len(told) == is_faulty


def test_files_from_tensorflow_and_from_an_earlier_keras_get_the_right_lstm(stored):
    """The rows prove that a model built as on TensorFlow gives its numbers."""
    trained, _ = stored("save", is_faulty=True)
    loaded, told = stored("relabel", "tensorflow", "2.2.4")
    for kind, found in loaded.items():
        assert found["whole"] == found["weights"][1] == found["padded"], kind
        assert (found["weights"][0] == "remedied") == (kind == "strides")
    assert loaded["strides"]["plain"] == approx(trained["strides"], abs=1e-5)
    assert loaded["strides"]["padded"] != approx(trained["strides"], abs=1e-3)
    assert loaded["lstm"]["whole"] != approx(trained["lstm"], abs=1e-3)
    assert told == []
    assert stored("relabel", "", "2.0.0")[0] == loaded

    earlier, _ = stored("relabel", "cntk", "2.2.2")
    assert earlier["lstm"]["whole"] == loaded["lstm"]["whole"]
    assert earlier["lambda"]["whole"] == approx(trained["lambda"], abs=1e-5)
