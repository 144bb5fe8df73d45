"""Files that the real CNTK has saved, and the commands of their owner."""

import json

import pytest
from support import ROOT, TOOL, program, run, scratch_variables


@pytest.fixture(scope="session")
def owner(site):
    return scratch_variables(site.folder / "model owner") | {"CNTK_ENV_HOME": site.state}


@pytest.fixture(scope="session")
def saved(site):
    """The folder of model_files.py, and CNTK's predictions for its sample."""
    (site.folder / "models").mkdir()
    return site.folder / "models", program(site.stack(), "model_files.py", site.folder / "models")


@pytest.fixture(scope="session")
def files(saved):
    return saved[0]


@pytest.fixture(scope="session")
def model(site, owner):
    def command(*arguments, prefix=None, before=(), **options):
        words = "model", *arguments, "--json", "-p", prefix or site.stack()
        result = run(*before, TOOL, *words, env=owner, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return json.loads(result.stdout)

    return command


@pytest.fixture(scope="session")
def libraries(site, model, files):
    model("export", files / "plain.model", "--output", files / "first.onnx")
    return max(site.state.glob("runners/onnx-*"))


@pytest.fixture(scope="session")
def converters(site, model, files):
    """The prefix of the Python that exports to each suffix."""
    model("export", files / "plain.model", "--output", files / "first.py")
    return {".onnx": site.state / "toolchain", ".py": site.state / "runners/pytorch-1"}


@pytest.fixture(scope="session")
def export_all(site, libraries, converters, owner):
    def export(folder, suffix=".onnx"):
        more = libraries if suffix == ".onnx" else ROOT
        arguments = more, ROOT, site.stack() / "bin/python", folder, suffix
        return program(converters[suffix], "export_many.py", *arguments, env=owner)

    return export


@pytest.fixture
def predict(site, libraries):
    return lambda *paths: program(site.state / "toolchain", "predict.py", libraries, *paths)


@pytest.fixture(scope="session")
def owned(site):
    """The folder of owners_models.py."""
    (site.folder / "owned").mkdir()
    program(site.stack(), "owners_models.py", site.folder / "owned")
    return site.folder / "owned"
