"""The doctor, on Windows."""

import shutil

import fakes
import pytest
from support import write
from wine import OVERRIDES

pytestmark = pytest.mark.slow


def test_a_new_environment_of_python_2_has_no_problem(wine, stack):
    report = wine.doctor(stack("2.7"))
    assert (report.problems, report.status) == ({}, 0), report
    assert report.checks["cntk.training"]["status"] == "ok"


def test_without_msvcr120_it_is_named(wine, stack):
    disabled = {"WINEDLLOVERRIDES": OVERRIDES + ";msvcr120=d"}
    report = wine.doctor(stack(), env=disabled)
    assert (report.problems, report.status) == ({"libraries.resolve": "fail"}, 1), report
    assert "msvcr120.dll, of the VC++ 2013 runtime" in report["libraries.resolve"]
    assert "needed by mklml.dll" in report["libraries.resolve"]
    said = wine.run(stack() / "python.exe", "-c", "import cntk", env=disabled, status=1).stderr
    assert "msvcr120.dll" in said


def test_microsofts_wheel_has_its_delayed_imports_named_and_is_replaced(wine, base):
    prefix = wine.drive / "bare"
    packages = ["-c", "conda-forge", "python=3.6", "pip"]
    wine.run(wine.variables["MAMBA_EXE"], "create", "-y", "-p", prefix, *packages)
    wine.run(prefix / "python.exe", "-m", "pip", "install", "--no-compile", "cntk")
    report = wine.doctor(base, "-p", prefix)
    assert report.problems == {"libraries.resolve": "fail"}, report
    assert (
        "msmpi.dll, of MS-MPI, cannot be found; needed by Cntk.Core" in report["libraries.resolve"]
    )
    assert "msvcr120.dll, of the VC++ 2013 runtime, cannot be found" in report["libraries.resolve"]
    assert wine.doctor(base, "-p", prefix, "--fix", "--yes").problems == {}


def test_a_deleted_dll_is_named_and_restored(wine, stack):
    prefix = stack("3.5")
    (prefix / "Library/lib/cntk/deps/zip.dll").unlink()
    said = wine.tool(prefix, "doctor", "--fix", "--yes")
    assert "reinstall cntk-opencv" in said.stderr
    assert "FAIL" not in said.stdout
    assert (prefix / "Library/lib/cntk/deps/zip.dll").exists()


def test_a_copy_in_system32_is_named_and_the_fix_moves_it(wine, stack):
    stray = wine.drive / "windows/system32/libiomp5md.dll"
    shutil.copy(stack() / "Library/lib/cntk/deps/libiomp5md.dll", stray)
    try:
        report = wine.doctor(stack())
        assert report.problems == {"libraries.loaded": "warn"}, report
        wine.batch(report.checks["libraries.loaded"]["fix"])
        assert not stray.exists()
    finally:
        stray.unlink(missing_ok=True)


@pytest.fixture(scope="session")
def compiler(site):
    site.install(site.folder / "mingw", "gcc_impl_win-64")
    return site.folder / "mingw/bin/x86_64-w64-mingw32-gcc"


@pytest.mark.parametrize(
    ("nvml", "options", "words"),
    [
        # Enough on Linux.
        ("Program Files/NVIDIA Corporation/NVSMI", {"version": "410.48"}, "is below 411.31"),
        ("windows/system32", {"fault": "HANG"}, "gave no answer"),
        ("windows/system32", {"version": "411.31"}, "Tesla C2070 (compute capability 2.0, 5 GiB)"),
    ],
)
def test_the_driver_is_found_and_judged(
    wine, stack, compiler, aside, tmp_path, nvml, options, words
):
    prefix = stack("3.6", "gpu")
    for name, folder in (("nvcuda.dll", "windows/system32"), ("nvml.dll", nvml)):
        fakes.windows_driver(compiler, tmp_path / name, "C2070", **options)
        aside(tmp_path / name, wine.drive / folder / name)
    result = wine.tool(prefix, "check", "--device", "gpu", env={"CNTK_ENV_TIMEOUT": "10"}, status=1)
    assert words in result.stdout


def test_the_build_profile(wine, base, tmp_path):
    toolset = "Microsoft Visual Studio/2017/Community/VC/Tools/MSVC"
    write(wine.drive / "Program Files (x86)" / toolset / "14.16.27023/bin/HostX64/x64/cl.exe")
    report = wine.doctor(base, "--profile", "build", env={"MKL_PATH": r"C:\windows"})
    assert report.status == 1
    assert "14.11 toolset" in report["windows.toolset"]
    assert r"MKL_PATH is C:\windows, which lacks include/mkl_version.h" in report["windows.mkl"]
    assert "PROTOBUF_PATH is not set" in report["windows.protobuf"]
    assert (report.problems["windows.toolset"], report.problems["windows.cuda"]) == ("fail", "warn")

    write(wine.drive / "Program Files (x86)" / toolset / "14.11.25503/bin/HostX64/x64/cl.exe")
    files = {
        "CUDA_PATH": "include/cuda.h",
        "CUDNN_PATH": "include/cudnn.h",
        "CUB_PATH": "cub/cub.cuh",
        "MKL_PATH": "include/mkl_version.h lib/mklml.lib",
        "BOOST_INCLUDE_PATH": "boost/test/unit_test.hpp",
        "BOOST_LIB_PATH": "libboost_unit_test_framework-vc140-mt-1_60.lib",
        "PROTOBUF_PATH": "lib/libprotobuf.lib bin/protoc.exe",
        "SWIG_PATH": "swig.exe",
        "ZLIB_PATH": "include/zip.h lib/zlib.lib",
        "OPENCV_PATH_V31": "include/opencv2/opencv.hpp",
        "CNTK_PY36_PATH": "python.exe python36.dll",
        "CNTK_PY27_PATH": "python.exe python36.dll",
        "JAVA_HOME": "bin/javac.exe",
    }
    for variable, names in files.items():
        for name in names.split():
            write(tmp_path / f"[{variable}]" / name)
    variables = {name: wine.path(tmp_path / f"[{name}]") + "\\" for name in files}
    report = wine.doctor(base, "--profile", "build", env=variables)
    assert (report.problems, report.status) == ({"windows.python27": "warn"}, 0), report
