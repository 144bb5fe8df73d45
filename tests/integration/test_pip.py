"""The wheels, and virtual environments."""

import sys

import proofs
import pytest
from doctoring import ask, cured
from jupyter_client.manager import run_kernel
from support import NEWEST, program, run, tool

from cntk_env.environments import jupyter
from cntk_env.system import host


def test_pip_alone_installs_a_working_stack(site, builder, tmp_path):
    python = site.newest() / "bin/python"
    tool("wheels", "--cpu", "--python", NEWEST, "--output", "my wheels", env=builder)
    prefix = tmp_path / "plain"
    run(python, "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", "--no-index", "-f", "my wheels", "cntk-cpu-stack")
    run(prefix / "bin/pip", "check")
    for proof in proofs.ALL:
        proof(prefix, tmp_path)
    path = program(prefix, "tuning.py")["path"]
    assert "AVX" in path or "avx2" not in host.cpu_info()["flags"]

    # The way out: a model of Python 3.6's runs in a current onnxruntime, in the same process.
    run(prefix / "bin/pip", "install", "onnxruntime")
    outputs = program(site.stack(), "model.py", "save", tmp_path / "m")
    assert program(prefix, "model.py", "onnx", tmp_path / "m") == pytest.approx(outputs, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("python", "given"), [("3.5", "path"), ("2.7", "version")])
def test_create_venv_and_every_command_on_it(site, builder, python, given, tmp_path):
    interpreter = site.stack(python) / "bin/python"
    prefix = tmp_path / "env"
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
    with run_kernel(kernel_name=jupyter.of(prefix)[0].folder.name) as client:
        assert client.execute_interactive(code, timeout=120)["content"]["status"] == "ok"

    assert ask(prefix).problems == {}
    (prefix / "lib/cntk/deps/libzip.so.4").unlink()
    cured(prefix, "packages.files", "fail", "libzip.so.4", "cntk-opencv", variables=builder)

    removed = tool("remove", "-p", prefix, env=builder).stdout
    assert not prefix.exists(), removed
    assert run(interpreter, "-c", "import os").returncode == 0


def test_a_free_threaded_python_is_refused_by_name(site, tmp_path):
    site.install(tmp_path / "free", f"python={NEWEST}", "python-freethreading")
    said = tool(
        "create", "--venv", "env", "--python", tmp_path / "free/bin/python", status=2
    ).stderr
    assert f"Python {NEWEST}t is free-threaded" in said
    assert not (tmp_path / "env").exists()


@pytest.mark.slow
def test_the_machines_own_python3_is_taken_and_listed_without_a_kernel(site, builder, tmp_path):
    prefix, env = tmp_path / "env", builder | {"PATH": "/usr/bin:/bin"}
    created = tool("create", "--venv", prefix, "--python", "python3", "--no-kernel", env=env)
    assert "FeedForwardNet trained" in created.stdout
    assert (prefix / "bin/python").samefile("/usr/bin/python3")
    assert str(prefix) in tool("list", env=builder).stdout


def test_an_interpreter_that_is_none(tmp_path):
    said = tool("create", "--venv", "env", "--python", "/bin/true", status=1).stderr
    assert "/bin/true is not a working Python" in said
    assert not (tmp_path / "env").exists()
    assert "--venv" in tool("create", "--python", sys.executable, status=2).stderr
