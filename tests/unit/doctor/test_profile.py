"""doctor --profile. The toolchains are small programs that say what the real ones say."""

import json
import platform
from pathlib import Path

import pytest
from doctoring import Report
from support import script, tool, write

from cntk_env import cli


@pytest.fixture
def power(tmp_path, monkeypatch, capsys):
    """Asks the doctor on a POWER machine that has all it needs, but for the given changes."""

    def ask(machine="ppc64le", cudnn=(5, 1), **changes):
        programs = {
            "bin/g++": "4.8.4",
            "bin/gcc": "4.8.4",
            "bin/zip": "This is Zip 3.0",
            "bin/unzip": "UnZip 6.00",
            "bin/bazel": "Build label: 0.2.3- (@non-git)",
            "bin/protoc": "libprotoc 3.0.0",
            "jdk/bin/java": 'openjdk version "1.8.0_91"',
            "jdk/bin/javac": "javac 1.8.0_91",
            "cuda/bin/nvcc": "Cuda compilation tools, release 7.5, V7.5.21",
        }
        for name, says in programs.items():
            if says := changes.get(Path(name).name, says):
                script(tmp_path / name, f"echo '{says}' >&2")
        header = "#define CUDNN_MAJOR      {}\r\n#define CUDNN_MINOR      {}\r\n"
        write(tmp_path / "cuda/include/cudnn.h", header.format(*cudnn))
        for name, folder in (("PATH", "bin"), ("JAVA_HOME", "jdk"), ("CUDA_HOME", "cuda")):
            monkeypatch.setenv(name, str(tmp_path / folder))
        monkeypatch.setattr(platform, "machine", lambda: machine)
        status = cli.main(["doctor", "--profile", "tensorflow-power", "--json"])
        checks = json.loads(capsys.readouterr().out)["checks"]
        failed = {c["id"]: c["message"] for c in checks if c["status"] not in ("ok", "skip")}
        assert status == bool(failed)
        return failed

    return ask


def test_a_whole_power_toolchain_passes(power):
    assert power() == {}


def test_cuda_8_takes_a_later_gcc(power):
    assert power(nvcc="Cuda compilation tools, release 8.0, V8.0.44", gcc="5.4.0") == {}


@pytest.mark.parametrize(
    ("changes", "check", "words"),
    [
        ({"machine": "ppc64"}, "power.machine", "this machine is ppc64"),
        ({"zip": None}, "power.zip", "there is no program zip"),
        ({"java": 'openjdk version "17.0.15" 2025-04-15'}, "power.java", "is version 17"),
        ({"java": 'java version "1.8.0"'}, "power.java", "is something else: java version"),
        ({"javac": None}, "power.java", "which lacks bin/javac"),
        ({"bazel": "Build label: 0.20.0"}, "power.bazel", "is version 0.20.0"),
        ({"protoc": "libprotoc 2.6.1"}, "power.protobuf", "is version 2.6.1"),
        ({"nvcc": "release 9.0, V9.0.176"}, "power.cuda", "needs CUDA 7.5 or 8"),
        ({"cudnn": (5, 0)}, "power.cudnn", "is version 5.0"),
        ({"gcc": "5.4.0"}, "power.gcc", "GCC below 5, for CUDA 7.5"),
    ],
)
def test_each_fault_of_a_power_toolchain_is_named_alone(power, changes, check, words):
    failed = power(**changes)
    assert list(failed) == [check]
    assert words in failed[check]


def test_the_build_profile_looks_where_configure_does(user):
    def ask():
        return Report(tool("doctor", "--profile", "build", "--json", status=1))

    home = Path(user["HOME"])
    write(home / "protobuf-3.1.0/lib/libprotobuf.a")
    assert "no lib/libprotobuf.a and bin/protoc" in ask()["build.protobuf"]
    write(home / "protobuf-3.1.0/bin/protoc")
    assert ask()["build.protobuf"] == f"Protobuf: {home}/protobuf-3.1.0"
