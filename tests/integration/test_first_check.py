"""The check on first activation."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fakes
import pytest
from doctoring import ask, cured
from support import hiding, run, sandbox, script, site_packages, write

ACTIVATE = ["bash", "-c", 'set -eu; . "$CONDA_PREFIX/etc/conda/activate.d/cntk.sh"; echo prompt']
TRAINED = "FeedForwardNet trained"


def activate(prefix, variables=(), before=()):
    """Returns when the pipes close, so a worker that held them would hang the test."""
    result = run(*before, *ACTIVATE, env={**os.environ, "CONDA_PREFIX": prefix, **dict(variables)})
    assert result.stdout == "prompt\n"
    return result.stderr


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


@pytest.fixture
def gate(tmp_path):
    """Holds an environment's training up until the returned file exists."""

    def close(prefix):
        write(
            site_packages(prefix) / "gate.pth",
            "import sys, os; 'feedforward' in open('/proc/self/cmdline').read() and "
            f"os.system('touch {tmp_path}/waiting; until [ -e {tmp_path}/go ]; do sleep .1; done')",
        )
        return tmp_path / "go"

    yield close
    (tmp_path / "go").touch()


def test_the_second_activation_starts_no_python(copy):
    prefix = copy()
    assert activate(prefix, {"CNTK_ENV_SKIP_CHECK": "1"}) == ""
    assert TRAINED in activate(prefix)
    for python in ("bin/python", "lib/cntk-env/bin/python"):
        script(prefix / python, "echo a Python was started >&2")
    assert activate(prefix) == ""


def test_it_runs_again_for_other_packages_and_drivers(site, copy, tmp_path):
    prefix = copy(site.stack("3.6", "gpu"))
    first = activate(prefix)
    assert TRAINED in first
    assert first.count("No GPU is in use") == 1

    (record,) = prefix.glob("conda-meta/cntk-cudnn-*.json")
    record.rename(record.with_stem(record.stem + "1"))
    assert TRAINED in activate(prefix)
    assert activate(prefix) == ""

    driver = fakes.driver(tmp_path / "driver", "V100")
    assert "hidden on purpose" in activate(prefix, driver | {"CUDA_VISIBLE_DEVICES": ""})
    assert "on the GPU, Tesla V100" in activate(prefix, driver)


def test_it_runs_on_each_host_but_not_in_each_start_of_a_container(copy):
    prefix, no_container = copy(), [*hiding("/", ".dockerenv"), "--tmpfs", "/run"]

    def on(name, *marks):
        return activate(
            prefix, before=sandbox(*no_container, *marks, "--unshare-uts", "--hostname", name)
        )

    assert [TRAINED in on(name) for name in ("node1", "node2", "node1")] == [True, True, False]
    mark = ["--dir", "/.dockerenv"]
    assert [TRAINED in on(name, *mark) for name in ("3f2a9c", "b71e04")] == [True, False]


@pytest.mark.parametrize("place", ["wsl", "gke"])
def test_it_runs_again_after_an_upgrade_of_a_driver_from_outside(copy, as_wsl, tmp_path, place):
    prefix, gke = copy(), ["--tmpfs", "/usr/local", "--bind", tmp_path / "gke", "/usr/local/nvidia"]
    name = {"wsl": "wsl/drivers/nv_dispi.inf_amd64_{}", "gke": "gke/lib64/libcuda.so.{}"}[place]
    before, old = sandbox(*(as_wsl if place == "wsl" else gke)), write(tmp_path / name.format(1))
    assert [TRAINED in activate(prefix, before=before) for _ in range(2)] == [True, False]
    old.rename(tmp_path / name.format(2))
    assert TRAINED in activate(prefix, before=before)


def test_a_read_only_environment_and_a_read_only_home(site, user):
    prefix = site.stack()
    locked = sandbox("--ro-bind", user["HOME"], user["HOME"])
    assert "skipped" in activate(prefix, {"CNTK_ENV_HOME": ""}, locked)
    shared = sandbox("--ro-bind", prefix, prefix)
    assert TRAINED in activate(prefix, {"CNTK_ENV_HOME": ""}, shared)
    assert activate(prefix, {"CNTK_ENV_HOME": ""}, shared) == ""


def test_sixteen_shells_train_once(copy, tmp_path):
    prefix = copy()
    count = f"open('{tmp_path}/runs', 'a').write('x')"
    write(site_packages(prefix) / "count.pth", f"import os; {count}")
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(activate, [prefix] * 16))
    wait_for(lambda: activate(prefix) == "")
    assert (tmp_path / "runs").read_text() == "x"


def test_a_failure_is_told_once_and_the_doctor_clears_it(copy):
    prefix = copy()
    fault = write(site_packages(prefix) / "fault.pth", "import os; os.abort()")
    said = activate(prefix)
    assert "SIGABRT" in said
    assert f"cntk-env doctor -p {prefix}" in said
    assert activate(prefix) == ""
    fault.unlink()
    cured(prefix, "activation.record", "warn", "SIGABRT")
    assert TRAINED in activate(prefix)


def test_compiling_goes_on_in_the_background(site, copy, gate, tmp_path):
    prefix = copy(site.stack("3.6", "gpu"))
    go, driver = gate(prefix), fakes.driver(tmp_path / "driver", "H100")
    said = activate(prefix, driver)
    assert "just-in-time compilation" in said
    assert "goes on in the background" in said
    assert "still running" in activate(prefix, driver)
    assert "still running" in ask(prefix, driver | {"CNTK_ENV_TIMEOUT": "4"})["activation.record"]
    go.touch()
    assert wait_for(lambda: "on the GPU, NVIDIA H100" in activate(prefix, driver))
    assert activate(prefix, driver) == ""


def test_ctrl_c_returns_the_prompt(copy, gate):
    prefix = copy()
    go = gate(prefix)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    variables = os.environ | {"CONDA_PREFIX": str(prefix)}
    shell = subprocess.Popen(
        ["env", "--default-signal=INT", *ACTIVATE], env=variables, start_new_session=True, **pipes
    )
    wait_for(Path("waiting").exists)
    os.killpg(shell.pid, signal.SIGINT)
    output, said = shell.communicate()
    assert output == "prompt\n"
    assert "Traceback" not in said
    go.touch()
    assert wait_for(lambda: TRAINED in activate(prefix))
