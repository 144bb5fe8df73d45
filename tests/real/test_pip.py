"""The wheels, and virtual environments."""

import sys

import proofs
import pytest
from doctoring import ask, cured
from jupyter_client.manager import run_kernel
from support import program, run, slow, tool

from cntk_env.environments import kernels
from cntk_env.system import host


def test_pip_alone_installs_a_working_stack(site, builder, tmp_path):
    python = site.stack("3.11") / "bin/python"
    tool("wheels", "--cpu", "--python", "3.11", "--output", "my wheels", env=builder)
    prefix = tmp_path / "plain"
    run(python, "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", "--no-index", "-f", "my wheels", "cntk-cpu-stack")
    run(prefix / "bin/pip", "check")
    for proof in proofs.ALL:
        proof(prefix, tmp_path)
    path = program(prefix, "tuning.py")["path"]
    assert "AVX" in path or "avx2" not in host.cpu_info()["flags"]

    # The way out: a model of Python 3.6's runs in a current onnxruntime, in the same process.
    run(prefix / "bin/pip", "install", "onnxruntime", "numpy<2")
    outputs = program(site.stack(), "model.py", "save", tmp_path / "m")
    assert program(prefix, "model.py", "onnx", tmp_path / "m") == pytest.approx(outputs, abs=1e-5)


@pytest.mark.parametrize(
    ("python", "given"), [("3.11", "path"), slow("3.5", "path"), slow("2.7", "version")]
)
def test_create_venv_and_every_command_on_it(site, builder, python, given, tmp_path):
    interpreter = site.stack(python) / "bin/python"
    prefix = tmp_path / "Zoë's env" if python == "3.11" else tmp_path / "env"
    choice = interpreter if given == "path" else python
    created = tool("create", "--venv", prefix, "--python", choice, env=builder).stdout
    assert "FeedForwardNet trained" in created
    proofs.ranks_agree(prefix, tmp_path)

    activate = ["bash", "-c", created.splitlines()[-1] + " && which python"]
    first = run(*activate, env=builder)
    assert first.stdout == f"{prefix}/bin/python\n"
    assert "FeedForwardNet trained" in first.stderr
    assert run(*activate, env=builder).stderr == ""

    code = "import cntk, sys; assert sys.version.startswith(%r)" % python  # noqa: UP031
    tool("run", "-p", prefix, "--", "python", "-c", code, env=builder)
    with run_kernel(kernel_name=kernels.of(prefix)[0].folder.name) as client:
        assert client.execute_interactive(code, timeout=120)["content"]["status"] == "ok"

    assert ask(prefix).problems == {}
    (prefix / "lib/cntk/deps/libzip.so.4").unlink()
    cured(prefix, "packages.files", "fail", "libzip.so.4", "cntk-opencv", variables=builder)

    removed = tool("remove", "-p", prefix, env=builder).stdout
    assert not prefix.exists(), removed
    assert run(interpreter, "-c", "import os").returncode == 0


def test_an_interpreter_that_is_none(tmp_path):
    said = tool("create", "--venv", "env", "--python", "/bin/true", status=1).stderr
    assert "/bin/true is not a working Python" in said
    assert not (tmp_path / "env").exists()
    assert "--venv" in tool("create", "--python", sys.executable, status=2).stderr
