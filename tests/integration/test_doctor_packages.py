"""Faults in an environment's files, each set up for real."""

import json
import shutil

import pytest
from doctoring import ask, cured
from support import run, site_packages, slow, tool, write

from cntk_env import catalog
from cntk_env.system import host

WHEELS = catalog.load().releases["2.7"].wheels["linux-64"]


def pip(prefix, *arguments):
    run(prefix / "bin/python", "-m", "pip", "install", "--no-deps", *arguments)


def microsofts(site, which="3.6"):
    return site.state / "sources" / WHEELS[which].file


@pytest.mark.parametrize("python", ["3.6", "2.7", slow("3.5")])
def test_a_healthy_environment_gives_no_warning(site, python):
    report = ask(site.stack(python))
    assert (report.problems, report.status) == ({}, 0), report
    assert "FeedForwardNet trained" in report["cntk.training"]
    assert "thread" in report["cpu.tuning"]


@pytest.mark.parametrize(
    ("file", "package"),
    [
        ("lib/cntk/deps/libmpi.so.12", "cntk-openmpi"),
        ("lib/libpng16.so.16", "libpng"),
        ("bin/python3.6", "python"),
    ],
)
def test_a_deleted_file_is_named_with_its_package(copy, builder, file, package):
    prefix = copy()
    (prefix / file).unlink()
    cured(prefix, "packages.files", "fail", file, f"package {package}:", variables=builder)


def test_microsofts_wheel_over_ours_is_repaired_by_conda_doctor(site, conda, copy, builder):
    prefix = copy()
    pip(prefix, "--force-reinstall", microsofts(site))
    report = ask(prefix)
    assert report.problems == {"packages.files": "fail"}, report
    assert "pip installed cntk 2.7 over it" in report["packages.files"]
    assert "cntk/__init__.py" in report["packages.files"]

    assert "pip installed cntk" in run(conda, "doctor", "-p", prefix, "cntk", env=builder).stdout
    run(conda, "doctor", "-p", prefix, "cntk", "--fix", "--yes", env=builder)
    assert ask(prefix).problems == {}
    assert not (site_packages(prefix) / "cntk/libs").exists()


def test_cntk_gpu_beside_ours(site, copy, builder):
    prefix = copy()
    # pip takes cntk-gpu as installed, and so has to be forced.
    pip(prefix, "--ignore-installed", microsofts(site, "gpu"))
    cured(prefix, "packages.files", "fail", "cntk-gpu", "overwritten", variables=builder)


def test_fix_asks_first(copy, builder):
    prefix = copy()
    victim = write(site_packages(prefix) / "cntk/core.py", "raise SystemExit")
    command = ["doctor", "-p", prefix, "--fix"]
    for flags, answer in (([], ""), ([], "n\n"), (["--dry-run", "--yes"], "y\n")):
        result = tool(*command, *flags, env=builder, input=answer, status=1)
        assert "reinstall cntk=2.7=" in result.stderr
        assert victim.read_text() == "raise SystemExit"
    assert "FeedForwardNet trained" in tool(*command, "--yes", env=builder).stdout


def test_a_bare_wheel_gets_every_missing_library_named_and_our_stack(site, builder, tmp_path):
    site.stack()
    prefix = tmp_path / "bare"
    site.install(prefix, "python=3.6", "numpy", "scipy", "pip")
    pip(prefix, microsofts(site))
    needs = ("libmpi.so.12, for", "libmpi_cxx.so.1", "libpng12.so.0, for libopencv_imgcodecs")
    cured(prefix, "libraries.resolve", "fail", *needs, "libjasper.so.1", variables=builder)


@pytest.mark.parametrize(
    ("requirement", "words"), [("h5py==3.1.0", "decode"), ("keras==2.4.3", "no CNTK backend")]
)
def test_what_pip_put_beside_keras(full, copy, builder, requirement, words):
    prefix, variables = copy(full), builder | {"CUDA_VISIBLE_DEVICES": ""}
    pip(prefix, requirement)
    report = ask(prefix, variables)
    assert report.problems == {"packages.keras": "fail", "gpu.driver": "warn"}, report
    assert requirement.replace("==", " ") in report["packages.keras"]
    assert words in report["packages.keras"]
    again = ask(prefix, variables, after=report.checks["packages.keras"]["fix"])
    assert again.problems == {"gpu.driver": "warn"}, again


def test_a_numpy_that_cntk_cannot_use(copy, builder):
    prefix = copy()
    pip(prefix, "numpy==1.11.3")
    cured(prefix, "packages.numpy", "fail", "numpy 1.11.3", ">=1.14", variables=builder)


def test_a_virtual_environment_that_sees_our_packages(site, tmp_path):
    python = site.stack() / "bin/python"
    run(python, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "over")
    report = ask(tmp_path / "over")
    assert report.problems == {}, report
    assert "cntk 2.7" in report["packages.cntk"]
    assert "FeedForwardNet trained" in report["cntk.training"]


def test_a_corrupt_state_file_is_one_finding(copy):
    state = write(copy() / "conda-meta/state", "{")
    report = ask(state.parent.parent)
    assert report.problems == {"variables.hooks": "fail"}, report
    assert str(state) in report["variables.hooks"]


def test_an_executable_stack(site, copy, tmp_path):
    prefix = copy()
    plugin = prefix / "lib/cntk/lib/Cntk.Mine-2.7.so"
    run("gcc", "-shared", "-x", "c", "-", "-z", "execstack", "-o", plugin, input="int mine;")
    report = ask(prefix)
    assert list(report.problems) == ["libraries.stack"], report
    assert plugin.name in report["libraries.stack"]


@pytest.mark.slow
def test_an_mkl_numpy_works_in_both_import_orders(site, conda, user, tmp_path):
    site.stack()
    prefix = tmp_path / "mkl"
    site.install(prefix, "cntk-cpu-stack", "python=3.6", "libblas=*=*mkl")
    product = "numpy.ones((900, 900)).dot(numpy.ones((900, 900)))"
    check = "from cntk_check import feedforward as f; assert f.train(cntk.cpu())[2] < 0.1"
    for code in (f"import numpy; {product}; import cntk", f"import cntk, numpy; {product}"):
        tool("run", "-p", prefix, "--", "python", "-c", f"{code}; {check}; {product}")
    cpu = host.cpu_info()
    if cpu["vendor_id"] == "GenuineIntel" or "avx2" not in cpu["flags"]:
        assert ask(prefix).problems == {}
    else:
        variables = {
            "PATH": f"{user['PATH']}:{conda.parent}",
            "CONDA_PKGS_DIRS": site.state / "pkgs",
        }
        cured(prefix, "cpu.tuning", "warn", "another MKL", variables=variables)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import os; os.kill(os.getpid(), 11)", "killed by SIGSEGV. Most often"),
        ("import os; os.kill(os.getpid(), 4)", "killed by SIGILL. The code needs an instruction"),
        ("import time; time.sleep(1000)", "gave no answer in 6 s"),
    ],
)
def test_a_probe_that_dies_or_hangs_is_a_finding(copy, code, words):
    prefix = copy()
    write(site_packages(prefix) / "scipy/__init__.py", code)
    report = ask(prefix, {"CNTK_ENV_TIMEOUT": "6"})
    assert report.problems == {"cntk.import": "fail"}, report
    assert words in report["cntk.import"]


def test_a_check_that_crashes_leaves_the_others(copy):
    prefix = copy()
    write(next(prefix.glob("conda-meta/zlib-*.json")), "{")
    report = ask(prefix)
    assert (report.problems, report.status) == ({"packages.files": "crash"}, 1)
    assert "zlib" in report["packages.files"]
    assert "trained" in report["cntk.training"]


def test_a_kernel_whose_environment_is_gone(site, copy):
    gone = copy(name="gone soon")
    tool("kernel", "install", "-p", gone)
    shutil.rmtree(gone)
    cured(site.stack(), "jupyter.kernel", "warn", gone)


def test_the_report_holds_no_secret(site, user):
    secrets = {
        "HTTPS_PROXY": "me:hunter2@proxy.invalid:3128",
        "CONDA_CHANNELS": "https://host.invalid/t/tk-sesame/mine",
        "PIP_INDEX_URL": "https://me:p@ssword1@host.invalid/x?signature=swordfish",
        "CONDA_TOKEN": "opensecret",
        "PYTHONPATH": "/data/opensecret",
    }
    for flags in (["--verbose"], ["--verbose", "--json"]):
        text = tool("doctor", "-p", site.stack(), *flags, env=user | secrets).stdout
        assert "lib/cntk/deps/libmklml_intel.so" in text
        assert "host.invalid" in text
        assert not [
            w for w in ("hunter2", "sesame", "ssword1", "swordfish", "opensecret") if w in text
        ]
    assert json.loads(text)["schema"] == 1
