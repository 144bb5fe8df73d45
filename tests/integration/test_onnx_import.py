"""An ONNX model loads and is right, or is refused with the reason. It never kills Python."""

import re
import sys
from collections import Counter

import numpy
import onnx
import pytest
from onnx_judge import cases, drawn
from support import NEWEST, program, run, scratch_variables, slow

PYTHONS = ["3.6", slow("2.7"), slow("3.5"), slow(NEWEST)]
REASON = re.compile(r"the operator [\w.]+ \(node .*operator set \d+\) is refused.*onnxruntime")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Later versions of onnx come without their tests."""
    folder = tmp_path_factory.mktemp("onnx")
    options = ["--no-deps", "--only-binary", ":all:", "--python-version", "3.11", "-d", folder]
    download = [sys.executable, "-m", "pip", "download", *options, "onnx==1.17.0"]
    run(*download, env=scratch_variables(folder))
    return next(folder.glob("*.whl"))


def verdicts(prefix, models, folder):
    """Nothing may stay behind in the folder for temporary files."""
    models = list(filter(None, models))
    (folder / "tmp").mkdir(exist_ok=True)
    names = [each.write(folder).name for each in models]
    variables = {"TMPDIR": folder / "tmp", "OMP_NUM_THREADS": "1"}
    program(prefix, "import_onnx.py", *names, env=variables, cwd=folder)
    assert not list((folder / "tmp").iterdir())
    return {each.name: each.verdict(folder) for each in models}


def count_right(found):
    refused = {
        name for name, (kind, text) in found.items() if kind == "refused" and REASON.search(text)
    }
    assert {name: x for name, x in found.items() if x[0] != "right" and name not in refused} == {}
    return len(found) - len(refused)


@pytest.mark.parametrize("python", PYTHONS)
def test_the_node_tests_of_onnx(site, wheel, tmp_path, python):
    found = verdicts(site.stack(python), cases.from_package(wheel, "node"), tmp_path)
    assert len(found) == 1288
    assert count_right(found) >= 460


def test_the_node_tests_with_all_their_inputs_fed(site, wheel, tmp_path):
    found = verdicts(site.stack(), cases.from_package(wheel, "node", False), tmp_path)
    assert count_right(found) >= 300


def test_models_that_pytorch_wrote_in_2018(site, wheel, tmp_path):
    kinds = ("pytorch-converted", "pytorch-operator")
    models = [each for kind in kinds for each in cases.from_package(wheel, kind, False)]
    models = [each for each in models if each.name != "test_operator_sqrt"]  # of negative numbers
    assert count_right(verdicts(site.stack(), models, tmp_path)) >= 100


@pytest.mark.parametrize(
    ("python", "count"), [("3.6", 1600), slow("2.7", 1600), slow(NEWEST, 20000)]
)
def test_drawn_models_give_what_onnxruntime_gives(site, tmp_path, python, count):
    found = verdicts(site.stack(python), map(drawn.draw_case, range(count)), tmp_path)
    assert count_right(found) > 0.95 * count


@pytest.mark.parametrize("count", [2000, slow(30000)])
def test_a_damaged_file_does_not_kill_python(site, tmp_path, count):
    small = [x for x in map(drawn.draw_case, range(300)) if x and len(x.model) < 900]
    models = [drawn.damaged(small[seed % len(small)], seed) for seed in range(count)]
    kinds = Counter(kind for kind, _ in verdicts(site.stack(), models, tmp_path).values())
    assert kinds["refused"] > count / 2


def test_weights_that_share_one_file_beside_the_model(site, tmp_path):
    case = drawn.draw_case(drawn.FAMILIES.index(drawn.recurrences))
    folder, model = case.write(tmp_path), onnx.load_from_string(case.model)
    onnx.save(
        model, folder / "model.onnx", save_as_external_data=True, location="all", size_threshold=0
    )
    program(site.stack(), "import_onnx.py", folder)
    assert case.verdict(tmp_path) == ("right", "")

    (folder / "all").write_bytes(numpy.zeros(3, "float32").tobytes())
    program(site.stack(), "import_onnx.py", folder)
    assert "do not fill its shape" in case.verdict(tmp_path)[1]


@pytest.mark.slow
@pytest.mark.parametrize("release", ["2.6", "2.5.1"])
def test_an_earlier_release_is_right_or_refuses(site, wheel, tmp_path, release):
    models = [*cases.from_package(wheel, "node"), *map(drawn.draw_case, range(1600))]
    found = verdicts(site.stack(release=release), models, tmp_path)
    assert {name: x for name, x in found.items() if x[0] not in ("right", "refused")} == {}
    assert any(kind == "right" for kind, _ in found.values()) == (release == "2.6")
