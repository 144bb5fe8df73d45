"""Keras's h5 files export with the predictions that Keras gives."""

import json
import sys
from pathlib import Path

import pytest
from support import program, tool


@pytest.fixture(scope="module")
def h5(site, with_keras, owner):
    (folder := site.folder / "h5").mkdir()
    program(with_keras(), "keras_files.py", cwd=folder, env=owner)
    return folder


@pytest.fixture
def export(model, with_keras, h5):
    def run(name, output, *more, **options):
        arguments = "export", h5 / f"{name}.h5", "--output", output, *more
        return model(*arguments, **{"prefix": with_keras()} | options)

    return run


def judged(runtime, path, answers):
    return program(Path(sys.prefix), "in_runtime.py", runtime, path, answers)


@pytest.mark.parametrize("name", ["images", "words", "faulty"])
@pytest.mark.parametrize(
    ("runtime", "output"), [("onnxruntime", "new.onnx"), ("pytorch", "new.py")]
)
def test_it_predicts_as_in_keras(export, h5, name, runtime, output):
    export(name, output)
    assert judged(runtime, output, h5 / f"{name}.npz") == {"new": "ok"}
    if (name, runtime) == ("images", "pytorch"):
        for line in ("edges = nn.Conv2d(3, 4, 3", "nn.BatchNorm2d(4", "nn.Dropout(0.25)"):
            assert line in Path(output).read_text()


def test_code_runs_only_when_the_user_says_so(site, model, with_keras, export, h5):
    """The code leaves a file where it runs, which would be gone with the export's folder."""
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=openat", "-o", "opened"]
    for command in (["info"], ["export", "--output", "new.py"]):
        said = model(*command, h5 / "with_code.h5", prefix=with_keras(), status=1, before=trace)
        assert '"twice" holds Python code' in said["message"] and "--run-code" in said["message"]
        assert "from_keras.py" in Path("opened").read_text()
        assert "the code has run" not in Path("opened").read_text()
    export("with_code", "new.py", "--run-code", before=trace)
    assert "the code has run" in Path("opened").read_text()
    assert judged("pytorch", "new.py", h5 / "with_code.npz") == {"new": "ok"}


def test_what_cannot_be_read_is_named(site, export, h5, tmp_path):
    assert "only the weights" in export("weights", "new.py", status=1)["message"]
    assert (
        "lacks cntk-keras" in export("images", "new.py", prefix=site.stack(), status=1)["message"]
    )
    (h5 / "cut.h5").write_bytes((h5 / "images.h5").read_bytes()[:3000])
    assert "truncated" in export("cut", "new.py", status=1)["message"]
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"]


def test_with_no_environment_it_brings_its_own_keras(owner, h5):
    info = json.loads(tool("model", "info", h5 / "words.h5", "--json", env=owner).stdout)
    assert [each["name"] for each in info["inputs"]] == ["table", "text"]
