"""The tool on Debian's ppc64el Python, under qemu."""

import sysconfig

import pytest
from doctoring import Report
from support import ROOT, needs_root, run


@pytest.mark.slow
def test_create_refuses_and_the_profile_runs(tmp_path, user):
    needs_root("run debootstrap")
    root = tmp_path / "debian"
    options = ["--download-only", "--arch=ppc64el", "--variant=minbase", "--include=python3"]
    run("debootstrap", *options, "bookworm", root)
    for package in root.glob("var/cache/apt/archives/*.deb"):
        run("dpkg-deb", "-x", package, root / "files")
    loader = next(root.glob("files/**/powerpc64le-linux-gnu/ld64.so.2"))
    folders = ":".join(map(str, root.glob("files/**/powerpc64le-linux-gnu")))
    python = ["qemu-ppc64le", loader, "--library-path", folders, root / "files/usr/bin/python3"]
    env = user | {"PYTHONPATH": f"{ROOT}:{sysconfig.get_path('purelib')}"}
    env["PYTHONHOME"] = root / "files/usr"

    said = run(*python, "-B", "-m", "cntk_env", "create", env=env, status=1).stderr
    assert "CNTK has no binaries for Linux on ppc64le" in said
    doctor = ["doctor", "--profile", "tensorflow-power", "--json"]
    report = Report(run(*python, "-B", "-m", "cntk_env", *doctor, env=env, status=1))
    assert report["power.machine"] == "little-endian POWER: ppc64le"
    assert "JAVA_HOME is not set" in report["power.java"]
