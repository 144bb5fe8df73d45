"""One user's month: one HOME, one .condarc and one state folder, which nothing resets."""

import json
import re
from pathlib import Path

import kernel_clients
import proofs
from doctoring import ask, cured
from support import NEWEST, program, run, tool, write

from cntk_env.system import host

TRAINED = "FeedForwardNet trained on the CPU"
CONDARC = "# my settings\nchannels:\n  - conda-forge\nchangeps1: false\n"


def kernel_of(prefix, env):
    lines = tool("kernel", "list", env=env).stdout.splitlines()
    (name,) = (line.split()[0] for line in lines if line.endswith(f" {prefix}"))
    return Path(env["HOME"], ".local/share/jupyter/kernels", name)


def labels(conda, prefix, env):
    listed = json.loads(run(conda, "list", "-p", prefix, "--json", env=env).stdout)
    return {package["channel"] for package in listed}


def test_a_month(site, request, tmp_path):
    env, first = site.first_user, site.state / "envs/cntk-py36"
    condarc = write(Path(env["HOME"], ".condarc"), CONDARC)

    # The README's first command has run, with no conda on the machine.
    assert TRAINED in site.first_output.read_text()
    activate = site.first_output.read_text().splitlines()[-1]
    result = run("bash", "-c", f"{activate} && which python cntk-env", env=env)
    assert result.stdout.split() == [f"{first}/bin/{name}" for name in ("python", "cntk-env")]
    assert TRAINED in result.stderr
    tool("run", "--", "python", "-c", "import cntk", env=env)

    # The user installs conda, and follows the README's lines for it.
    site.build()
    conda = request.getfixturevalue("conda")
    env = env | {"CONDA_EXE": conda}
    tool("channel", "register", env=env)
    line = ["create", "-n", "cntk-py36", "-c", "ourchannel", "cntk-gpu-stack"]
    run(conda, *line, input="y\n", env=env)
    gpu = conda.parent.parent / "envs/cntk-py36"
    hook = f'eval "$({conda} shell.bash hook)"'
    result = run("bash", "-c", f"{hook}; conda activate cntk-py36; cntk-env doctor --json", env=env)
    assert TRAINED in result.stderr
    assert json.loads(result.stdout)["prefix"] == str(gpu)

    # An unrelated project shares a package with it, through conda's cache.
    other = tmp_path / "unrelated"
    (shared,) = gpu.glob("conda-meta/libzlib-*.json")
    run(conda, "create", "-yp", other, "=".join(shared.stem.rsplit("-", 2)), env=env)
    assert labels(conda, other, env) == {"conda-forge"}
    assert "ourchannel" not in run(conda, "env", "export", "-p", other, env=env).stdout

    # A second Python is built, now that the channel is registered.
    assert TRAINED in tool("create", "--python", NEWEST, env=env).stdout
    newest = gpu.with_name("cntk-py" + NEWEST.replace(".", ""))
    venv = tmp_path / "Zoë's env"
    created = tool("create", "--venv", venv, "--python", newest / "bin/python", env=env).stdout
    assert TRAINED in created
    for prefix, packages in ((newest, ["pandas"]), (venv, ["onnx", "opencv-python-headless"])):
        run(prefix / "bin/python", "-m", "pip", "install", *packages, env=env)
        proofs.trains(prefix, tmp_path)

    # The virtual environment is activated on top of the conda one, and gets none of its folders.
    steps = f"{hook}; conda activate cntk-py36; {created.splitlines()[-1]}; which python; env"
    result = run("bash", "-c", steps, env=env)
    assert result.stdout.startswith(f"{venv}/bin/python\n")
    assert f"{gpu}/lib/cntk" not in result.stdout
    assert result.stderr.count(TRAINED) == 1

    for prefix in (newest, venv):
        (prefix / "lib/cntk/deps/libzip.so.4").unlink()
        cured(prefix, "packages.files", "fail", "libzip.so.4", "cntk-opencv", variables=env)
        for how in (kernel_clients.as_jupyter, kernel_clients.as_vs_code):
            kernel_clients.assert_starts_activated(kernel_of(prefix, env), prefix, how, env)

    def listed():
        return set(re.findall(r"(?m)  (/.*)", tool("list", env=env).stdout))

    assert listed() >= set(map(str, (first, gpu, newest, venv)))
    for prefix in (venv, gpu):
        removed = tool("remove", "-p", prefix, env=env).stdout
        assert not prefix.exists(), removed
        assert str(prefix) not in listed()
    tool("channel", "unregister", env=env)
    assert condarc.read_text() == CONDARC

    for prefix in (first, newest):
        report = ask(prefix, env)
        assert report.problems == {}, report
        assert TRAINED in report["cntk.training"]
        is_tuned = "AVX" in program(prefix, "tuning.py")["path"]
        assert is_tuned or "avx2" not in host.cpu_info()["flags"]
