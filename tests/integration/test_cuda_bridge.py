"""CNTK on cards from Ampere on: the real bridge, over the software GPU's current libraries."""

import io
import json
import math
import re
import shutil
import struct
import sys
import tarfile
import time
from functools import cache
from pathlib import Path

import fakes
import pytest
from doctoring import ask
from elftools.elf.elffile import ELFFile
from support import (
    NEWEST,
    ROOT,
    TOOL,
    compile_library,
    program,
    run,
    scratch_variables,
    slow,
    software_gpu,
    tool,
)

from cntk_env import catalog
from cntk_env.gpu import compiler
from cntk_env.gpu.kernels import Kernels

NO_WAITING = {"CUDA_DISABLE_PTX_JIT": "1"}  # whatever the driver would have to compile is an error
THOROUGH = ["check", "--device", "gpu", "--thorough", "--json"]


def card(capability="9.0"):
    return software_gpu("--card", capability)


@pytest.fixture(scope="module")
def owner(site):
    """A user whose conda is the state folder's own, which has NVIDIA's libraries unpacked."""
    site.build()
    return scratch_variables(site.folder / "owner") | {"CNTK_ENV_HOME": site.state}


@pytest.fixture(scope="module")
def created(site, owner):
    shutil.rmtree(site.state / "kernels", ignore_errors=True)  # of an earlier run
    return run(*card(), TOOL, "create", "-p", site.folder / "hopper", env=owner)


@pytest.fixture(scope="module")
def bridged(site, owner, created):
    @cache
    def with_cuda(cuda="13"):
        if cuda != "13":
            tool("create", "--cuda", cuda, "-p", site.folder / cuda, env=owner)
        return site.folder / ("hopper" if cuda == "13" else cuda)

    return with_cuda


def test_create_takes_what_suits_the_card_and_compiles_for_it(created):
    assert "with CUDA 13 and driver 580.95.05" in created.stderr
    assert "has run only in simulation" in created.stderr
    assert f"[{'#' * 30}] 100%" in created.stderr
    assert "FeedForwardNet trained on the GPU, Software GPU 9.0" in created.stdout
    assert "other kinds of work give the CPU's results.\n" in created.stdout


@pytest.mark.parametrize(
    ("cuda", "capability"),
    [slow("13", "9.0"), slow("13", "12.0"), slow("12", "8.0"), slow("12", "7.0")],
)
def test_the_thorough_check_passes_with_nothing_left_to_the_driver(
    bridged, copy, user, cuda, capability
):
    checked = run(
        *card(capability), TOOL, *THOROUGH, "-p", copy(bridged(cuda)), env=user | NO_WAITING
    )
    result = json.loads(checked.stdout)
    assert (result["status"], result["device"], result["left_out"]) == ("ok", "gpu", [])
    # This user's state folder is empty, as a container's is.
    assert ("Compiling" in checked.stderr) == (capability in ("8.0", "12.0"))


def _registers_of_blocks(folder):
    """Reads each kernel's count of registers, and multiplies it by the most threads it can get.

    That is 1,024, unless the kernel declares its own limit, as those that sort do.
    """
    for file in folder.glob("*.fatbin"):
        data = file.read_bytes()
        code = ELFFile(io.BytesIO(data[data.index(b"\x7fELF") :]))
        sections = {section.name: section for section in code.iter_sections()}
        records = sections[".nv.info"].data() if ".nv.info" in sections else b""
        for record in re.findall(rb"(?s)\x04\x2f\x08\x00(.{8})", records):
            symbol, count = struct.unpack("<II", record)
            own = sections.get(".nv.info." + sections[".symtab"].get_symbol(symbol).name)
            limit = re.search(rb"(?s)\x04\x05\x0c\x00(.{12})", own.data() if own else b"")
            yield count * (math.prod(struct.unpack("<III", limit[1])) if limit else 1024)


@pytest.mark.parametrize("capability", [slow("8.0"), "9.0", slow("10.0"), slow("12.0")])
def test_every_kernel_can_be_launched_with_a_full_block(bridged, copy, owner, capability):
    prefix = copy(bridged())
    if capability != "9.0":
        tool("cuda", "--compile-for", capability, "-p", prefix, env=owner)
    counts = list(_registers_of_blocks(prefix / "lib/cntk/kernels/1/cuda13" / capability))
    assert len(counts) > 1200
    assert max(counts) <= 65536


@pytest.mark.slow
def test_without_the_limit_on_registers_a_launch_raises(bridged, copy, user, monkeypatch):
    prefix = copy(bridged())
    monkeypatch.setattr(compiler, "REGISTERS", 255)
    Kernels(prefix / "lib/cntk/lib", "13").ensure(["12.0"])
    report = program(prefix, "many_registers.py", 680, before=card("12.0"), env=user)
    assert "CUDA failure 7: too many resources" in report.get("error", ""), report


def test_kernels_from_before_the_limit_are_named_passed_over_and_renewed(
    bridged, copy, owner, user
):
    prefix = copy(bridged())
    (prefix / "lib/cntk/kernels/1/cuda13/9.0/limited-registers").unlink()
    (old,) = sorted(prefix.glob("lib/cntk/kernels/1/cuda13/9.0/*.fatbin"))[:1]
    right = old.read_bytes()
    old.unlink()
    old.write_bytes(right[:-1] + b"?")
    assert "must be compiled again" in ask(prefix, before=card())["gpu.bridge"]
    refused = program(prefix, "many_registers.py", 1, before=card(), env=user | NO_WAITING)
    assert "no kernel image" in refused["error"]
    run(*card(), TOOL, "check", "-p", prefix, env=owner | NO_WAITING)
    assert old.read_bytes() == right


BOOKKEEPING = "Create|Destroy|destroy|create|Set|Get|Find|ufferSize|workEstimation"


def test_a_fault_in_any_function_that_computes_fails_the_thorough_check(bridged, user):
    sources = [bridged() / f"lib/cntk/deps/lib{name}" for name in ("cublas.so.10.0", "cudnn.so.7")]
    sources += [bridged() / f"lib/cntk/deps/lib{x}.so.10.0" for x in ("curand", "cusparse")]
    looked_up = {name for source in sources for name in _looked_up(source)}
    computing = {name for name in looked_up if not re.search(BOOKKEEPING, name)}
    assert len(computing) > 40
    inside = ROOT / "cntk_env/inside"
    noticed = program(bridged(), "planted_faults.py", inside, *computing, before=card(), env=user)
    assert {fault.partition(":")[2] for fault in noticed} == computing
    assert [fault for fault in noticed if not noticed[fault]] == []


def _looked_up(library):
    """Lists the functions of the current library that this part of the bridge calls."""
    code = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).cntk_bridge_count_missing()"
    empty = Path.cwd() / "empty"
    for name in ("cublas.so.13", "cudnn.so.9", "curand.so.10", "cusparse.so.12"):
        compile_library(empty / f"lib{name}", "")
    said = run(sys.executable, "-c", code, library, env={"LD_LIBRARY_PATH": empty}).stderr
    return re.findall(r"CNTK needs (\w+)", said)


def test_choices_and_handles_are_kept_and_a_long_sequence_gets_its_reason(bridged, user):
    report = program(bridged(), "bridge_habits.py", before=card(), env=user)
    assert all(report["guesses"][:3]) and not any(report["guesses"][6:])
    assert len(set(report["handles"])) == 1 and not report["destroyed"]
    assert "no sequence of over 65,535 steps" in report["refusal"]


def test_a_read_only_environment_takes_the_kernels_from_the_state_folder(
    bridged, copy, owner, user
):
    prefix = copy(bridged())
    shutil.rmtree(prefix / "lib/cntk/kernels")
    code = "import cntk; print(cntk.plus([1], [2]).eval(device=cntk.gpu(0)))"
    command = [*card(), prefix / "bin/python", "-c", code]
    assert run(*command, env=owner | NO_WAITING).stdout == "[3.]\n"
    assert "no kernel image" in run(*command, env=user | NO_WAITING, status=None).stderr


def _far_apart(found, right, allowed):
    if isinstance(right, str) or not right:
        return found != right
    worst = max(abs(a - b) for a, b in zip(found, right, strict=True))
    return not worst <= allowed * max(1, *map(abs, right))


@pytest.mark.parametrize("capability", [slow("8.0"), "9.0", slow("12.0")])
def test_saved_networks_give_the_same_outputs_and_gradients(
    site, bridged, user, tmp_path, capability
):
    program(site.stack(), "save_zoo.py", tmp_path)
    on_cpu = program(site.stack(), "run_zoo.py", tmp_path, "cpu")
    old, new = (
        program(prefix, "run_zoo.py", tmp_path, "gpu", before=card(each), env=user)
        for prefix, each in [(site.stack("3.6", "gpu"), "7.0"), (bridged(), capability)]
    )
    assert not {name: found["error"] for name, found in new.items() if "error" in found}
    assert [name for name, found in on_cpu.items() if "error" in found] == ["halves.model"]
    wrong = []
    for name, found in new.items():
        right = old[name] if "error" in on_cpu[name] else on_cpu[name]
        allowed = 1e-2 if name == "halves.model" else 1e-4
        # In training, the CPU draws another dropout, and normalises batches in its own way.
        differs = name in (
            "classifier.model",
            "residual.model",
            "with_its_loss.model",
            "video.model",
        )
        for part, reference in [("outputs", right), ("gradients", old[name] if differs else right)]:
            pairs = zip(found[part], reference[part], strict=True)
            wrong += [(name, part) for one, other in pairs if _far_apart(one, other, allowed)]
    assert not wrong


def test_float32_is_rounded_only_for_who_asks_and_the_real_cudnn_judges(bridged, user):
    usual, asked = (
        program(bridged(), "rounding.py", before=card(), env=user | {"CNTK_ENV_TF32": setting})
        for setting in "01"
    )
    assert max(usual["differences"].values()) < 1e-5 < min(asked["differences"].values())
    assert usual["judged"] > 20


def test_each_sparse_function_agrees_with_scipy(site, bridged, user):
    for prefix in (bridged(), site.stack("3.6", "gpu")):
        assert program(prefix, "sparse_calls.py", before=card(), env=user) == []


def test_the_doctor_knows_the_bridge(bridged, copy, tmp_path):
    report = ask(bridged(), before=card())
    assert report.problems == {}, report
    assert report["gpu.bridge"] == "to CUDA 13; the environment has kernels compiled for 9.0"
    report = ask(bridged(), before=card("8.6"))
    assert report.problems == {"gpu.bridge": "warn"}, report
    assert "not compiled for compute capability 8.6" in report["gpu.bridge"]

    report = ask(bridged(), fakes.driver(tmp_path / "driver", "H100", version="550.54.15"))
    assert report.problems == {"gpu.driver": "fail"}, report
    assert report.checks["gpu.driver"]["fix"].startswith("cntk-env cuda 12 -p")


def test_a_function_that_is_not_there_is_named(bridged, user, tmp_path):
    other = compile_library(tmp_path / "other/libcudnn.so.9", "")
    report = ask(bridged(), {"LD_LIBRARY_PATH": other.parent})
    assert report.checks["gpu.bridge"]["status"] == "fail"
    assert "CNTK needs cudnn" in report["gpu.bridge"]
    assert report.checks["gpu.bridge"]["fix"] == "unset LD_LIBRARY_PATH"


@pytest.mark.parametrize(("driver", "cuda"), [("13.0", "13"), ("11.4", "10.0"), ("", "13")])
def test_the_conda_line_takes_the_newest_cuda_that_the_driver_runs(
    site, bridged, user, driver, cuda
):
    bridged()
    channels = ["--override-channels", "-c", site.channel, "-c", "conda-forge"]
    command = [site.micromamba, "create", "-n", "new", "--dry-run", "--json", *channels]
    env = site.variables | {"CONDA_OVERRIDE_CUDA": driver}
    linked = json.loads(run(*command, "cntk-gpu-stack", env=env).stdout)["actions"]["LINK"]
    versions = {package["name"]: package["version"] for package in linked}
    assert (versions["cntk-cuda"], versions["python"][:3]) == (cuda, "3.6")


def test_the_first_activation_gives_the_command_that_switches(site, bridged, owner, tmp_path):
    bridged()
    prefix, env = tmp_path / "old", owner | {"PATH": f"{TOOL.parent}:/usr/bin:/bin"}
    tool("create", "--cuda", "10", "--no-kernel", "-p", prefix, env=env)
    said, deadline = "", time.monotonic() + 120
    while "Switch with: " not in said:  # on a busy machine, the next activation says it
        assert time.monotonic() < deadline, said
        said = run(*card(), TOOL, "run", "-p", prefix, "--", "true", env=env).stderr
    command = said.partition("Switch with: ")[2].strip()
    assert command == f"cntk-env cuda 13 -p {prefix}"
    switched = run(*card(), "bash", "-c", command, env=env | NO_WAITING)
    assert "FeedForwardNet trained on the GPU, Software GPU 9.0" in switched.stdout
    assert "Compiling" not in switched.stderr

    back = run(*card("6.1"), TOOL, "cuda", "-p", prefix, env=env)
    assert "uses CUDA 10.0" in back.stdout
    assert tool("remove", "-p", prefix, env=env).stdout == f"Removed {prefix}\n"


@pytest.mark.slow
def test_a_virtual_environment_takes_nvidias_wheels(bridged, owner, tmp_path):
    bridged()
    venv = tmp_path / "venv"
    made = run(*card(), TOOL, "create", "--venv", venv, "--python", NEWEST, env=owner)
    assert "trained on the GPU, Software GPU 9.0" in made.stdout
    assert not list(venv.glob("lib/lib*cublas*"))
    run(*card(), TOOL, *THOROUGH, "-p", venv, env=owner | NO_WAITING)
    assert ask(venv, owner, before=card()).problems == {}
    assert "Software GPU 7.0" in run(*card("7.0"), TOOL, "cuda", "-p", venv, env=owner).stdout


@pytest.mark.slow
def test_an_image_has_the_kernels_and_asks_for_the_driver(bridged, owner, tmp_path):
    bridged()
    tool("dockerfile", "--cuda", "13", "--compile-for", "9.0", "--output", tmp_path, env=owner)
    assert 'NVIDIA_REQUIRE_CUDA="cuda>=13.0"' in (tmp_path / "Dockerfile").read_text()
    with tarfile.open(tmp_path / "environment.tar.gz") as archive:
        assert [name for name in archive.getnames() if "kernels/1/cuda13/9.0/" in name]


@pytest.mark.slow
def test_the_kit_is_rehearsed(site, owner, tmp_path):
    """The machine is as the kit expects it: a Python with numpy, PyTorch and NVIDIA's wheels."""
    machine, archive = tmp_path / "machine", tmp_path / "kit.tar.xz"
    site.install(machine, "python=3.12", "pip", "scipy", "pytorch-cpu")
    wheels = [name for name in catalog.load().cudas["13"].wheels if "nvfatbin" not in name]
    run(machine / "bin/python", "-m", "pip", "install", *wheels, env=owner)
    run(ROOT / "scripts/gpu-kit", archive, env=owner)
    assert archive.stat().st_size < 62 << 20
    run("tar", "-xf", archive)
    command = [machine / "bin/python", "cntk-gpu-kit/prove.py", "--rehearse"]
    printed = run("unshare", "-rn", *card(), *command).stdout
    assert printed.count(": ok") == 4, printed
    assert "cudnn-lstm" in (tmp_path / "results/benchmark.txt").read_text()
    faulty = software_gpu("--card", "9.0", "--fault", "nan:cudnnRNNForward")
    assert "benchmark: FAILED" in run(*faulty, *command, "--steps", "benchmark", status=1).stdout
    run("timeout", "-s", "KILL", "5", *card(), *command, "--steps", "tests", status=None)
    assert (tmp_path / "results/tests.txt").read_text().count("tests: started") == 2


@pytest.mark.slow
def test_cntks_own_gpu_tests_pass_through_the_bridge(bridged, owner):
    command = [
        TOOL,
        "check",
        "-p",
        bridged(),
        "--device",
        "gpu",
        "--json",
        "--suite",
        "ops/",
        "layers/",
    ]
    summary = json.loads(run(*card(), *command, env=owner, timeout=7200).stdout)
    assert (summary["device"], summary["unexpected_failures"]) == ("gpu", {})
    assert summary["passed"] > 1300
