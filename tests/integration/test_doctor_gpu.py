"""The GPU stack against stand-in drivers. tests/gpu has the verdict on each card and release."""

import json
import os

import fakes
import pytest
from doctoring import ask
from support import compile_library, run, sandbox, tool, write


@pytest.fixture
def gpu(site):
    return site.stack("3.6", "gpu")


def test_no_driver_is_one_warning(gpu):
    report = ask(gpu)
    assert (report.problems, report.status) == ({"gpu.driver": "warn"}, 0), report
    assert "trained on the CPU" in report["cntk.training"]
    result = json.loads(tool("check", "-p", gpu, "--device", "gpu", "--json", status=1).stdout)
    assert "No GPU can be used" in result["message"]


@pytest.mark.parametrize(
    ("cards", "options", "check", "words"),
    [
        (["K80"], {"version": "396.26"}, "gpu.driver", "396.26 is below 410.48"),
        (["V100"], fakes.MISMATCHED, "gpu.driver", "different versions"),
        (["V100"], {"fault": "HANG"}, "gpu.driver", "gave no answer in 8 s"),
        (["V100"], {"fault": "CRASH"}, "gpu.driver", "SIGSEGV"),
        (["C2070"], {}, "gpu.cards", "unsupported"),
    ],
)
def test_a_fault_is_reported_once(gpu, tmp_path, cards, options, check, words):
    variables = fakes.driver(tmp_path / "driver", *cards, **options) | {"CNTK_ENV_TIMEOUT": "8"}
    report = ask(gpu, variables)
    assert (report.problems, report.status) == ({check: "fail"}, 1), report
    assert words in report[check]


def test_each_card_is_judged_and_the_fix_hides_the_unfit(gpu, tmp_path):
    variables = fakes.driver(tmp_path / "driver", "A100", "K80", "P100", "V100", "RTX2070", "H100")
    report = ask(gpu, variables)
    lines = report["gpu.cards"].splitlines()
    assert ["just-in-time" in line for line in lines] == [True, False, False, False, False, True]
    assert "Tesla K80 (compute capability 3.7, 11 GiB)" in lines[1]
    # The stand-in cannot compute, and the check must not pass by falling back on the CPU.
    assert report.problems == {"gpu.cards": "warn", "cntk.training": "fail"}, report
    assert "on the GPU, Tesla K80" in report["cntk.training"]
    assert "gpu.cards" not in ask(gpu, variables, after=report.checks["gpu.cards"]["fix"]).problems


def test_hidden_cards(gpu, tmp_path):
    variables = fakes.driver(tmp_path / "driver", "V100") | {"CUDA_VISIBLE_DEVICES": ""}
    report = ask(gpu, variables)
    assert (report.problems, report.status) == ({"gpu.driver": "warn"}, 0), report
    assert "hidden on purpose" in report["gpu.driver"]
    assert (
        "gpu.driver" not in ask(gpu, variables, after=report.checks["gpu.driver"]["fix"]).problems
    )


def test_wsl2_and_a_lock_folder_that_is_read_only(gpu, as_wsl, tmp_path):
    fakes.driver(tmp_path / "wsl/lib", "RTX2070")
    mounts = [*as_wsl, "--ro-bind", tmp_path, os.path.realpath("/var/lock")]
    report = ask(gpu, before=sandbox(*mounts))
    assert "WSL2" in report["platform.system"]
    assert "RTX 2070" in report["gpu.cards"]
    assert report.checks["gpu.lock"]["status"] == "ok"


def test_the_driver_of_gke_is_found(gpu, tmp_path):
    fakes.driver(tmp_path / "gke/lib64", "V100")
    mounts = ["--tmpfs", "/usr/local", "--bind", tmp_path / "gke", "/usr/local/nvidia"]
    code = "import cntk; print(open('/proc/self/maps').read())"
    loaded = run(*sandbox(*mounts), gpu / "bin/python", "-c", code).stdout
    assert "/usr/local/nvidia/lib64/libcuda.so" in loaded
    result = run(*sandbox(*mounts), gpu / "bin/cntk-env", "check", "--device", "gpu", status=1)
    assert "on the GPU, Tesla V100" in result.stdout


def test_the_cublas_with_the_regression(copy, tmp_path):
    prefix, cuda = copy(), tmp_path / "cuda-9.0"
    for version in ("9.0.234", "9.0.282"):
        compile_library(cuda / f"libcublas.so.{version}", "", "-Wl,-soname,libcublas.so.9.0")
    (cuda / "libcublas.so.9.0").symlink_to("libcublas.so.9.0.282")
    plugin = prefix / "lib/cntk/lib/Cntk.UsesCublas.so"
    compile_library(plugin, "", "-Wl,--no-as-needed", cuda / "libcublas.so.9.0")
    report = ask(prefix, {"LD_LIBRARY_PATH": cuda})
    assert report.problems == {"gpu.cublas": "warn"}, report
    assert "FP16" in report["gpu.cublas"]
    fix = report.checks["gpu.cublas"]["fix"]
    assert ask(prefix, {"LD_LIBRARY_PATH": cuda}, after=fix).problems == {}


def test_create_picks_the_release_that_the_driver_can_run(tmp_path, user):
    taken = write(tmp_path / "taken/file").parent  # which stops it before any download
    variables = user | fakes.driver(tmp_path / "driver", "K80", version="390.116")
    said = tool("create", "-p", taken, env=variables, status=1).stderr
    assert "Using CNTK 2.6 for the GPU" in said
    assert "390.116 is below 410.48" in said


def test_create_does_not_pick_a_card_that_only_a_newer_driver_would_serve(tmp_path, user):
    taken = write(tmp_path / "taken/file").parent
    variables = user | fakes.driver(tmp_path / "driver", "A100", version="470.256.02")
    said = tool("create", "-p", taken, env=variables, status=1).stderr
    assert "Using the CPU stack" in said
    assert "With driver 525.60 or later" in said
