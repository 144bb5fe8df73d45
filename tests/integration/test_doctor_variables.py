"""Faults in the user's shell and home folder."""

import shutil
import zipfile

import pytest
from doctoring import ask, cured
from support import run, sandbox, script, tool, write

from cntk_env import catalog


def active(prefix, *first_on_path):
    return {
        "CONDA_PREFIX": prefix,
        "CNTK_ENV_SKIP_CHECK": "1",
        "LD_LIBRARY_PATH": prefix / "lib/cntk/lib",
        "PATH": ":".join(map(str, [*first_on_path, prefix / "bin", "/usr/bin:/bin"])),
    }


def test_a_stray_cntk_on_pythonpath(site, tmp_path):
    clone = tmp_path / "old $(clone)'s/bindings/python"
    write(clone / "cntk/__init__.py", "import _cntk_py_of_2017")
    variables = {"PYTHONPATH": f"/it's kept:{clone}"}
    cured(site.stack(), "variables.pythonpath", "fail", clone, variables=variables)


def test_another_cntks_libraries_come_first(site, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    shutil.copy(site.stack() / "lib/cntk/deps/libiomp5.so", other)
    variables = {"LD_LIBRARY_PATH": other}
    cured(site.stack(), "libraries.loaded", "warn", "libiomp5.so", other, variables=variables)


def test_the_libraries_of_microsofts_wheel_come_first(site, tmp_path):
    wheel = catalog.load().releases["2.7"].wheels["linux-64"]["3.6"].file
    with zipfile.ZipFile(site.state / "sources" / wheel) as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if "/libs/" in name])
    variables = {"LD_LIBRARY_PATH": tmp_path / "cntk/libs"}
    words = "LD_LIBRARY_PATH", tmp_path / "cntk/libs"
    cured(site.stack(), "libraries.loaded", "fail", *words, variables=variables)


def test_the_users_site_packages_do_not_shadow_unless_asked_to(site, user, tmp_path):
    folder = tmp_path / "scratch/user/.local/lib/python3.6/site-packages"
    write(folder / "numpy/__init__.py", "raise ImportError('the wrong numpy')")
    report = ask(site.stack())
    assert report.problems == {}, report
    assert f"{folder} has numpy" in report["variables.usersite"]
    variables = {"CNTK_ENV_USER_SITE": "1"}
    cured(site.stack(), "variables.usersite", "fail", folder, variables=variables)


@pytest.mark.parametrize(
    ("variable", "value", "check", "status"),
    [
        ("PYTHONHOME", "/usr", "packages.python", "fail"),
        ("KMP_DUPLICATE_LIB_OK", "TRUE", "libraries.openmp", "warn"),
        ("OMPI_MCA_plm", "absent", "mpi.launcher", "fail"),
    ],
)
def test_a_harmful_variable(site, variable, value, check, status):
    cured(site.stack(), check, status, variable, variables={variable: value})


def test_another_mpiexec(site, tmp_path):
    other = script(tmp_path / "mpich/mpiexec", "exit 1")
    variables = active(site.stack(), other.parent)
    cured(site.stack(), "mpi.launcher", "warn", other, variables=variables)


def test_hooks_that_did_not_run(site):
    variables = active(site.stack()) | {"LD_LIBRARY_PATH": "/opt/mine"}
    cured(site.stack(), "variables.hooks", "warn", "LD_LIBRARY_PATH", variables=variables)


def test_a_processor_without_sse41(site, tmp_path):
    fake = write(tmp_path / "cpuinfo", "model name\t: QEMU Virtual CPU\nflags\t: fpu sse sse2\n")
    report = ask(site.stack(), before=sandbox("--ro-bind", fake, "/proc/cpuinfo"))
    assert report.problems == {"platform.cpu": "fail"}, report
    assert "SIGILL" in report["platform.cpu"]


def test_a_linked_clone(site, copy, tmp_path):
    prefix = copy()
    bindings = tmp_path / "my $clone/bindings/python"
    write(bindings / "cntk/__init__.py")
    tool("source", "link", bindings.parent.parent, "-p", prefix)
    cured(prefix, "source.link", "fail", bindings, "no built _cntk_py")

    # As `make` leaves it.
    shutil.rmtree(bindings / "cntk")
    packages = prefix / "lib/python3.6/site-packages"
    run("cp", "-al", packages / "cntk", *packages.glob("_cntk_py*"), bindings)
    run("cp", "-al", prefix / "lib/cntk/lib", bindings / "cntk/libs")
    for folder in (bindings / "cntk", bindings.parent.parent / "cntk"):  # where the RUNPATHs lead
        folder.mkdir(exist_ok=True)
        (folder / "deps").symlink_to(prefix / "lib/cntk/deps")
    tool("source", "link", bindings, "-p", prefix)
    report = ask(prefix)
    assert report.problems == {}, report
    assert str(bindings) in report["source.link"]

    code = "import cntk; print(cntk.__file__, open('/proc/self/maps').read())"
    where = ["run", "-p", prefix, "--", "python", "-c", code]
    shown = tool(*where).stdout
    assert shown.startswith(f"{bindings}/cntk/")
    assert f"{bindings}/cntk/libs/libCntk.Core" in shown
    tool("source", "unlink", "-p", prefix)
    assert str(bindings) not in tool(*where).stdout
