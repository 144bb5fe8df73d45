"""CNTK itself, on Windows."""

import json
from pathlib import Path

import pefile
import proofs
import pytest
from pytest import approx
from support import PROGRAMS, program

pytestmark = pytest.mark.slow
STACKS = [("3.6", "cpu"), ("3.6", "gpu"), ("3.5", "cpu"), ("2.7", "cpu")]


@pytest.mark.parametrize(("python", "device"), STACKS)
def test_each_package_passes_its_own_test(wine, stack, python, device):
    """conda-build packs these, but does not run them."""
    prefix = stack(python, device)
    records = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    ours = [record for record in records if "/channel/win-64/" in record["url"]]
    assert {"numpy", "libcntk", "cntk-msvcr120"} <= {record["name"] for record in ours}
    for record in ours:
        (test,) = wine.drive.glob(f"mamba/pkgs/**/{Path(record['fn']).stem}/info/test/test_*.py")
        names = {"PKG_NAME": record["name"], "PKG_VERSION": record["version"]}
        wine.run(prefix / "python.exe", test, env=names)


@pytest.mark.parametrize(("python", "device"), STACKS)
def test_it_imports_quietly_and_reads_images(wine, stack, python, device, tmp_path):
    prefix = stack(python, device)
    result = wine.run(prefix / "python.exe", "-c", "import cntk")
    assert result.stdout + result.stderr == ""
    listing = proofs.write_images(tmp_path, wine.path(tmp_path))
    proofs.check_images(wine.python(prefix, PROGRAMS / "images.py", listing))


def test_the_msvcr120_stand_in_has_all_that_mklml_imports(stack):
    """wine would load MKLML without some of them. Windows would not."""
    folder = stack() / "Library/lib/cntk"
    mkl = pefile.PE(folder / "deps/mklml.dll", fast_load=True)
    mkl.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
    (wanted,) = (entry for entry in mkl.DIRECTORY_ENTRY_IMPORT if entry.dll == b"MSVCR120.dll")
    offered = pefile.PE(folder / "fallback/msvcr120.dll").DIRECTORY_ENTRY_EXPORT.symbols
    assert {symbol.name for symbol in wanted.imports} == {symbol.name for symbol in offered}


def test_the_gpu_build_saves_a_model_that_linux_loads(wine, stack, site, tmp_path):
    """It picks its own device, with no driver and no nvml.dll."""
    saved = wine.python(stack("3.6", "gpu"), PROGRAMS / "model.py", "save", tmp_path / "model")
    assert program(site.stack(), "model.py", "load", tmp_path / "model") == approx(saved, abs=1e-5)


def test_mkl_runs_its_avx2_code_unless_told_not_to(wine, stack):
    """The code paths round differently, which tells them apart."""
    code = (
        "import cntk, numpy; a = numpy.random.RandomState(0).randn(64, 64).astype('f');"
        "print(cntk.times(a, a).eval().tolist())"
    )
    ours, forced, plain = (
        wine.python(stack(), "-c", code, env=env)
        for env in ({}, {"MKL_DEBUG_CPU_TYPE": "5"}, {"CNTK_ENV_NO_TUNING": "1"})
    )
    is_intel = "GenuineIntel" in Path("/proc/cpuinfo").read_text()
    assert ours == plain if is_intel else ours == forced != plain


def test_a_distributed_learner_trains_with_ms_mpi(wine, stack, tmp_path):
    """One rank: mpiexec needs an RPC service that wine lacks."""
    wine.run(stack() / "python.exe", PROGRAMS / "ranks.py", tmp_path)
    assert json.loads((tmp_path / "0.json").read_text())["weights"] == approx([1, 2, 3], abs=0.01)


@pytest.mark.parametrize(("python", "kernel"), [("3.5", "inside"), ("2.7", "yours")])
def test_the_kernel_trains_and_survives_an_interrupt(wine, stack, python, kernel):
    report = wine.python(stack(python), PROGRAMS / "kernel.py", kernel)
    assert float(report["error_rate"]) < 0.1
    assert report["interrupted_by"] == "KeyboardInterrupt"
    assert report["afterwards"] == "2.7\n"
    assert report["ends_with_its_launcher"]


LAUNCH = """
import ctypes, sys, cntk
slot = ctypes.CDLL("Cntk.Math-2.7.dll")._handle + int(sys.argv[1])
launch = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 6).from_address(slot)
one, none = (ctypes.c_uint * 3)(1, 1, 1), (ctypes.c_uint * 3)()
assert launch(None, none, one, None, None, None) == 0
try:
    launch(None, one, one, None, None, None)
except OSError as error:
    print(error.winerror & 0xFFFFFFFF)
"""


def test_a_kernel_that_cannot_be_launched_raises(wine, stack):
    """It is launched as CNTK would launch it. With no driver, CUDA refuses any."""
    prefix, exception_of_cpp = stack("3.6", "gpu"), 0xE06D7363
    math = pefile.PE(prefix / "Library/bin/Cntk.Math-2.7.dll", fast_load=True)
    math.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT"]])
    imports = (each for dll in math.DIRECTORY_ENTRY_DELAY_IMPORT for each in dll.imports)
    (slot,) = (each.address for each in imports if each.name == b"cudaLaunchKernel")
    place = str(slot - math.OPTIONAL_HEADER.ImageBase)
    assert wine.python(prefix, "-c", LAUNCH, place) == exception_of_cpp
