"""The runtime's C++, as far as it can be tested with no CNTK."""

import shutil

from support import ROOT, needs, run, write

from cntk_env.system import host


def test_the_kernels_pass_under_the_sanitizers_at_each_instruction_set():
    needs("g++")
    flags = host.cpu_info()["flags"].split()
    sets = ["SSE4_2"] + ["AVX2"] * ("avx2" in flags) + ["AVX512"] * ("avx512vl" in flags)
    lines = run(ROOT / "scripts/test-kernels").stdout.splitlines()
    assert [line.split(" tests passed with ")[1] for line in lines] == sets


def test_the_kernels_know_nothing_of_cntk():
    for path in (ROOT / "runtime/native/kernels").iterdir():
        includes = [line for line in path.read_text().splitlines() if line.startswith('#include "')]
        assert all(line.startswith('#include "kernels/') for line in includes), path


def test_a_function_cannot_be_taken_over_twice(tmp_path):
    """The second is an instance of a template, of which a linker takes any one in silence."""
    needs("g++")
    native = shutil.copytree(ROOT / "runtime/native", tmp_path / "native")
    for path in native.glob("takeovers/*.cpp"):
        if path.stem not in ("crop", "gather"):
            path.unlink()
    make = (
        "make",
        "-f",
        "native/Makefile",
        "RELEASE=270",
        "ONEDNN=.",
        "MORE=-O0",
        "each-taken-over-once",
    )
    run(*make)
    write(native / "takeovers/again.cpp", (native / "takeovers/crop.cpp").read_text())
    said = run(*make, status=2).stdout
    assert "Taken over twice: _ZN9Microsoft3MSR4CNTK8CropNodeIfE10BackpropTo" in said
