"""CNTK itself, not activated."""

import hashlib
import re
import zipfile

import fakes
import proofs
import pytest
from support import NEWEST, ROOT, program, run, sandbox, site_packages, slow

from cntk_env import catalog

STACKS = [("3.6", "cpu"), ("3.6", "gpu"), ("2.7", "cpu"), (NEWEST, "cpu")]
STACKS += [slow("3.5", "cpu"), slow("3.5", "gpu"), slow("2.7", "gpu"), slow(NEWEST, "gpu")]
GLIBC = re.compile(r"/(ld|lib(c|m|dl|pthread|rt|util))[.-]")


@pytest.mark.parametrize(("python", "device"), STACKS)
def test_works_with_no_variables_in_a_minimal_debian_13(site, trixie, python, device, tmp_path):
    prefix = site.stack(python, device)
    tmp_path.chmod(0o777)
    inside = ["bwrap", "--bind", trixie, "/", "--dev", "/dev", "--proc", "/proc"]
    inside += ["--ro-bind", "/sys", "/sys", "--perms", "1777", "--tmpfs", "/tmp"]
    inside += ["--chmod", "1777", "/dev/shm"]
    for how, folder in (("--ro-bind", prefix), ("--ro-bind", ROOT), ("--bind", tmp_path)):
        inside += [word for parent in folder.parents[-2::-1] for word in ("--dir", parent)]
        inside += [how, folder, folder]
    inside += ["--chdir", tmp_path, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    inside += ["env", "-i"]

    assert run(*inside, "/usr/bin/id", "-u").stdout == "65534\n"
    assert "2.41" in run(*inside, "/usr/bin/getconf", "GNU_LIBC_VERSION").stdout
    for proof in proofs.ALL:
        proof(prefix, tmp_path, inside)
    report = run(*inside, f"HOME={tmp_path}", prefix / "bin/cntk-env", "doctor").stdout
    assert "FeedForwardNet trained" in report  # and this system has no Python


@pytest.mark.parametrize("device", catalog.DEVICES)
def test_every_library_resolves_inside_the_environment(site, device):
    prefix = site.stack("3.6", device)
    libraries = [*prefix.glob("lib/cntk/*/*.so*"), *site_packages(prefix).glob("_cntk_py*.so")]
    assert len(libraries) > 20
    # Intel's and NVIDIA's files may not be given a RUNPATH, and rely on what loads them.
    code = (
        "import ctypes, sys, _cntk_py; [ctypes.CDLL(path) for path in sys.argv[1:]];"
        "print(open('/proc/self/maps').read())"
    )
    maps = run(prefix / "bin/python", "-B", "-c", code, *libraries, env={}).stdout
    loaded = set(re.findall(r"/\S+\.so\S*", maps))
    assert loaded >= set(map(str, libraries))
    assert [p for p in loaded if not p.startswith(str(prefix)) and not GLIBC.search(p)] == []


def test_vendors_files_are_byte_for_byte_with_notices(site):
    prefix = site.stack("3.6", "gpu")
    wheel = catalog.load().releases["2.7"].wheels["linux-64"]["gpu"].file
    theirs = [
        p for p in prefix.glob("lib/cntk/deps/*") if re.match("lib(cu|nccl|mkl|iomp)", p.name)
    ]
    assert len(theirs) == 8
    with zipfile.ZipFile(site.state / "sources" / wheel) as archive:
        for path in theirs:
            original = hashlib.sha1(archive.read(f"cntk/libs/{path.name}")).digest()
            assert hashlib.sha1(path.read_bytes()).digest() == original, path
    for package in ("cntk-cudnn", "cntk-cuda-runtime", "cntk-nccl", "cntk-mkl-dnn"):
        assert list((prefix / "share/licenses" / package).iterdir())


@pytest.mark.parametrize("wsl", [False, True])
def test_a_real_driver_is_the_one_that_answers(site, as_wsl, tmp_path, wsl):
    variables, before = fakes.driver(tmp_path / "wsl/lib", "V100"), []
    if wsl:
        variables, before = {}, sandbox(*as_wsl)
    code = (
        "import cntk, ctypes; f = ctypes.CDLL('libcntk-nvml.so').nvmlErrorString;"
        "f.restype = ctypes.c_char_p; print(f(0))"
    )
    python = site.stack("3.6", "gpu") / "bin/python"
    assert "stand-in" in run(*before, python, "-c", code, env=variables).stdout
    assert "Driver Not Loaded" in run(python, "-c", code, env={}).stdout


def test_a_second_python_stores_no_native_library_twice(site):
    first, second = site.stack(), site.stack("2.7")
    libraries = [path.relative_to(first) for path in first.glob("lib/cntk/*/*.so*")]
    assert libraries
    assert [p for p in libraries if not (first / p).samefile(second / p)] == []


@pytest.mark.slow
def test_a_model_moves_from_the_oldest_release_to_the_newest_python(site, tmp_path):
    old = site.stack("3.6", "cpu", "2.5.1")
    for proof in proofs.ALL:
        proof(old, tmp_path)
    outputs = program(old, "model.py", "save", tmp_path / "m")
    assert any(outputs)
    for prefix in (site.stack(), site.newest()):
        assert program(prefix, "model.py", "load", tmp_path / "m") == pytest.approx(outputs, 1e-5)


@pytest.mark.parametrize(
    ("specs", "last"),
    [
        slow(["cntk=2.5.1"], "libcntk=2.7"),
        slow(["cntk-cpu-stack=2.7"], "cntk-mkl-dnn=0.12"),
        (["cntk-cpu-stack"], "cntk-gpu-stack"),
        (["cntk-cpu-stack=2.7", "python=3.6"], "h5py>=3"),
        (["cntk-cpu-stack=2.7", f"python={NEWEST}"], "python-freethreading"),
    ],
)
def test_the_solver_refuses_what_it_takes_apart(site, specs, last, request, tmp_path):
    site.stack(), site.newest()
    if request.node.get_closest_marker("slow"):
        site.stack("3.6", "cpu", "2.5.1")
    pythons = [spec for spec in specs if spec.startswith("python=")]
    for apart in (specs, [*pythons, last]):
        site.install(tmp_path / "env", "--dry-run", *apart)
    refusal = site.install(tmp_path / "env", "--dry-run", *specs, last, status=1)
    assert "Could not solve" in refusal.stderr
