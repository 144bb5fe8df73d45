"""The extension that is repaired for current Pythons and for numpy 2."""

import re
import sys

import pytest
from doctoring import ask
from pytest import approx
from support import NEWEST, ROOT, program, run, site_packages, slow, tool

from cntk_env import catalog

EXTENSION = ROOT / "runtime/extension"
FEEDFORWARD = ROOT / "cntk_env/inside/feedforward.py"
OTHERS = [
    name for name, entry in catalog.load().pythons.items() if name not in (entry.wheel, NEWEST)
]
PYTHONS = [NEWEST, *map(slow, OTHERS)]
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def wheel(site):
    return site.state / "sources" / catalog.load().releases["2.7"].wheels["linux-64"]["3.6"].file


@pytest.mark.parametrize("python", PYTHONS)
def test_it_trains_to_the_numbers_of_python_3_6(site, python):
    old, new = (program(site.stack(each), FEEDFORWARD, "cpu") for each in ("3.6", python))
    assert new["error_rate"] == old["error_rate"] < 0.1
    old, new = (program(site.stack(each), "tuning.py") for each in ("3.6", python))
    assert new["loss"] == old["loss"]


@pytest.mark.slow
@pytest.mark.parametrize("python", [*OTHERS, NEWEST])
def test_create_full_and_create_venv(site, builder, python, tmp_path):
    wanted = tool("check", "-p", site.stack()).stdout
    for options in (["--full", "-p", "full"], ["--full", "--venv", "venv"]):
        created = tool("create", "--cpu", "--python", python, *options, env=builder).stdout
        assert created.startswith(wanted)
        prefix = tmp_path / options[-1]
        code = "import cntk, notebook, numpy, pandas, sklearn.svm; print(numpy.__version__)"
        assert run(prefix / "bin/python", "-c", code).stdout.startswith("2.")
        assert ask(prefix).problems == {}


@pytest.mark.parametrize("python", PYTHONS)
def test_each_kind_of_repaired_code_works(site, python):
    report = program(site.stack(python), "repaired_sites.py", env={"PYTHONDEVMODE": "1"})
    wanted = {
        "nicknames": True,
        "shape": [2, 3, 4],
        "rates": [0.5, 0.5, 0.25],
        "name": "thirteenth",
    }
    assert report == wanted


@pytest.mark.parametrize(
    ("python", "numpy"), [("3.6", "1"), (NEWEST, "2"), slow("3.10", "2"), slow("3.12", "1")]
)
def test_random_arrays_go_in_and_come_out_equal(site, python, numpy, tmp_path):
    prefix = site.stack(python)
    if python == "3.12":  # the very package that otherwise runs with numpy 2
        prefix = tmp_path / "env"
        site.install(prefix, "cntk-cpu-stack", f"python={python}", "numpy=1.26")
    report = program(prefix, "arrays.py", 1000)
    assert (report["numpy"][0], report["cases"]) == (numpy, 1000)


@pytest.mark.parametrize("steps", [3000, slow(100_000)])
def test_callbacks_work_and_do_not_leak(site, steps):
    report = program(site.newest(), "callbacks.py", steps, env=ONE_THREAD | {"PYTHONDEVMODE": "1"})
    assert report["weight"] == approx(3, abs=1e-3)
    assert (report["samples"], report["sums"]) == (80, [56])
    assert report["growth"] < 200_000 + 4 * steps  # a step that lost any one object would show


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", [["callbacks.py", 20], ["repaired_sites.py"], ["arrays.py", 25]]
)
def test_valgrind_finds_no_invalid_access(site, arguments):
    # The others are of glibc's vectorised string functions, which read whole aligned words.
    options = ["--undef-value-errors=no", "--num-callers=4", "--log-file=valgrind.log"]
    variables = ONE_THREAD | {"PYTHONMALLOC": "malloc", "OPENBLAS_NUM_THREADS": "1"}
    program(site.newest(), *arguments, before=["/usr/bin/valgrind", *options], env=variables)
    with open("valgrind.log") as log:
        text = log.read()
    assert "ERROR SUMMARY" in text
    errors = re.findall(r"(Invalid \w+|Mismatched).*\n.*at \w+: (\S+)", text)
    assert [error for error in errors if not re.search("wmemcmp|wcs|strncmp", error[1])] == []


@pytest.mark.slow
def test_it_trains_beside_the_newest_libraries_in_either_order(site, builder, tmp_path):
    prefix, others = tmp_path / "env", ["pandas", "sklearn.linear_model", "onnxruntime", "torch"]
    site.newest()
    site.install(prefix, "cntk-cpu-stack", f"python={NEWEST}", "pytorch-cpu", "pip")
    run(prefix / "bin/pip", "install", "pandas", "scikit-learn", "onnxruntime")
    for order in (["cntk", *others], [*others, "cntk"]):
        report = program(prefix, "neighbours.py", *order)
        assert list(report.values()) == [approx([1, 2, 3], abs=1e-3)] * 4


@pytest.mark.slow
def test_keras_models_move_between_python_3_6_and_the_newest(site, full, builder, tmp_path):
    site.newest()
    newest = tmp_path / "env"
    site.install(newest, "cntk-cpu-stack", f"python={NEWEST}", "cntk-keras")
    for first, second in ((full, newest), (newest, full)):
        saved = program(first, "keras_models.py", "save", tmp_path, env=builder)
        assert len(set(saved)) > 10
        assert program(second, "keras_models.py", "load", tmp_path, env=builder) == approx(
            saved, 1e-5
        )
    assert ask(newest).problems == {}


def test_the_repair_refuses_any_other_binary(site, tmp_path):
    (ours,) = site_packages(site.stack()).glob("_cntk_py*.so")
    run("cp", ours, "other.so")
    said = run(sys.executable, EXTENSION / "repair.py", "other.so", status=1).stderr
    assert "is not for this extension" in said
    assert (tmp_path / "other.so").read_bytes() == ours.read_bytes()


def test_the_build_refuses_any_other_layout(site, tmp_path):
    run("cp", "-r", site.newest() / f"include/python{NEWEST}", "python")
    numpy = site_packages(site.newest()) / "numpy/_core/include"
    compile_it = ["gcc", "-fsyntax-only", "-Ipython", "-I", numpy, EXTENSION / "check_layout.c"]
    run(*compile_it)
    assert "free-threaded" in run(*compile_it, "-DPy_GIL_DISABLED", status=1).stderr
    run("sed", "-i", "s/Py_hash_t ob_hash;/&long more;/", "python/cpython/tupleobject.h")
    assert "not audited for: offsetof(PyTupleObject" in run(*compile_it, status=1).stderr


@pytest.mark.slow
def test_the_recipe_holds_what_the_audit_finds(site):
    audit = ROOT / "audit/find_accesses.py"
    printed = run(sys.executable, "-B", audit, wheel(site), "--check").stdout
    assert int(re.search(r"(\d+) of the others are to a tuple", printed)[1]) > 1000
