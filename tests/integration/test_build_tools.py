"""Each tool's own test is in its recipe. These put them beside the stacks."""

import shlex
from pathlib import Path

import proofs
import pytest
from doctoring import Report
from support import ROOT, run, tool

MARKERS = {
    "--with-mkl": "include/mkl_version.h",
    "--with-mpi": "include/mpi.h",
    "--with-protobuf": "lib/libprotobuf.a",
    "--with-boost": "include/boost/test/unit_test.hpp",
    "--with-swig": "bin/swig",
    "--with-libzip": "include/zip.h",
    "--with-opencv": "include/opencv2/opencv.hpp",
}


@pytest.mark.slow
@pytest.mark.parametrize(("python", "device"), [("3.6", "gpu"), ("3.5", "cpu"), ("2.7", "cpu")])
def test_the_build_stack_works_beside_a_stack(site, python, device, tmp_path):
    site.stack(python, device), site.build("--build-tools")
    prefix = tmp_path / "env"
    site.install(prefix, f"python={python}", f"cntk-{device}-stack=2.7", "cntk-build-stack")
    proofs.trains(prefix, tmp_path)

    result = tool("source", "configure-args", "-p", prefix)
    flags = dict(flag.split("=", 1) for flag in shlex.split(result.stdout))
    for flag, marker in (MARKERS | {f"--with-py{python[::2]}-path": "bin/python"}).items():
        assert Path(flags[flag], marker).is_file()
    assert "libmkldnn" in result.stderr

    report = Report(tool("doctor", "--profile", "build", "--json", "-p", prefix))
    assert report.problems.keys() <= {"build.cuda", "build.cudnn", "build.cub"}, report

    run("cp", ROOT / "recipes/cntk-swig/twice.i", tmp_path)
    run("sh", ROOT / "recipes/cntk-swig/test_wrap.sh", prefix)


def test_configure_args_says_how_to_get_the_tools(site):
    assert "--build-tools" in tool("source", "configure-args", "-p", site.stack(), status=1).stderr
