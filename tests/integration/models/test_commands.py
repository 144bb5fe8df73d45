"""`model info` and `model export`, on files that the real CNTK has saved."""

import os
import random
import re
import shutil
import subprocess
import time

import numpy
import pytest
from support import (
    NEWEST,
    TOOL,
    needs,
    program,
    run,
    sandbox,
    scratch_variables,
    slow,
    software_gpu,
    tool,
)

from cntk_env import cli
from cntk_env.models import kinds


def shapes(values):
    return {value["name"]: value["shape"] for value in values}


def refused(results):
    return {name: found["message"] for name, found in results.items() if found["status"] != "ok"}


def flat(rows):
    return [number for row in rows for number in row]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("plain.model", "model"),
        ("checkpoint", "checkpoint"),
        ("checkpoint.ckp", "checkpoint"),
        ("v1.dnn", "v1"),
    ],
)
def test_each_kind_of_file_predicts_without_cntk(model, saved, predict, tmp_path, name, kind):
    files, right = saved
    info = model("info", files / name)
    assert (info["kind"], info["parameters"], info["needs_gpu"]) == (kind, 187, False)
    assert "image" in shapes(info["inputs"])

    output = tmp_path / "caf\u00e9 $(new).onnx"
    sums = [layer["uid"] for layer in info["layers"] if layer["type"] == "Plus"]
    node = sums[-1] if kind == "v1" else "scores"  # V1 keeps no name of a whole layer
    result = model("export", files / name, "--output", output, "--outputs", node)
    assert result["max_difference"] < 1e-5
    assert shapes(result["inputs"]) == {"image": ["batch", 2, 6, 6]}
    ((name, scores),) = predict(output, files / "sample.npz").items()
    assert name.startswith(node)
    assert flat(scores) == pytest.approx(flat(right), abs=1e-5)
    assert {path.name for path in tmp_path.iterdir()} == {"scratch", output.name}


def test_info_reads_onnx_and_lists_the_layers(site, owner, model, files):
    info = model("info", files / "old.onnx")
    assert (info["kind"], shapes(info["inputs"])["image"][-3:]) == ("onnx", [2, 6, 6])
    printed = tool("model", "info", files / "with_loss.model", "-p", site.stack(), env=owner).stdout
    for words in ("187 parameters", "label float32 [batch, 3]", " maps\n", "It needs no GPU."):
        assert words in printed


def test_outputs_keep_their_order(model, files, tmp_path):
    result = model("export", files / "with_loss.model", "--output", tmp_path / "new.onnx")
    assert [*shapes(result["inputs"] + result["outputs"])] == ["image", "label", "loss", "scores"]


def test_a_sample_is_compared_whole(model, files, tmp_path):
    arguments = "export", files / "plain.model", "--output", tmp_path / "new.onnx", "--sample"
    assert "is not an .npz file" in model(*arguments, files / "v1.dnn", status=1)["message"]
    assert model(*arguments, files / "sample.npz")["comparisons"] == 4


def test_a_model_that_differs_is_not_written(model, files, tmp_path):
    """No two libraries round alike, so this tolerance is never met."""
    output = tmp_path / "new.onnx"
    arguments = "export", files / "plain.model", "--output", output, "--tolerance", "1e-12"
    assert (
        "The first node that differs is Convolution 'maps'"
        in model(*arguments, status=1)["message"]
    )
    assert not output.exists()


@pytest.mark.parametrize(
    ("name", "more", "words"),
    [
        ("python_layer.model", [], "the Python layer __main__.Doubled"),
        ("metric.model", [], "EditDistanceError"),
        ("old.onnx", [], "an ONNX model already"),
        ("plain.model", ["--outputs", "nothing"], "'nothing' names no node"),
    ],
)
def test_what_cannot_be_exported_is_named(model, files, tmp_path, name, more, words):
    result = model("export", files / name, "--output", tmp_path / "new.onnx", *more, status=1)
    assert words in result["message"]
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"]


def test_the_nodes_before_a_python_layer_export(model, files, tmp_path):
    path = files / "python_layer.model"
    assert model("info", path)["python_layers"] == ["__main__.Doubled"]
    result = model("export", path, "--output", tmp_path / "new.onnx", "--outputs", "scores")
    assert shapes(result["outputs"]) == {"scores": ["batch", 3]}


def test_a_file_is_replaced_only_when_asked(model, files, tmp_path):
    output = tmp_path / "new.onnx"
    output.write_text("mine")
    arguments = "export", files / "plain.model", "--output", output
    assert "was left as it is" in model(*arguments, status=1)["message"]
    assert output.read_text() == "mine"
    model(*arguments, "--overwrite")
    assert model("info", output)["kind"] == "onnx"


def test_a_model_that_is_cut_anywhere_is_called_so(files, tmp_path):
    for name in ("plain.model", "v1.dnn", "old.onnx"):
        data = (files / name).read_bytes()
        for end in range(64, len(data), 37):
            (tmp_path / "cut").write_bytes(data[:end])
            assert kinds.identify(tmp_path / "cut").kind == "cut-short", (name, end)


def test_a_model_with_a_changed_byte_gets_a_message(files, tmp_path, capsys):
    whole, chance, statuses = (files / "with_loss.model").read_bytes(), random.Random(0), set()
    for _ in range(1500):
        changed = bytearray(whole)
        changed[chance.randrange(len(whole))] = chance.randrange(256)
        (tmp_path / "changed.model").write_bytes(changed)
        statuses.add(status := cli.main(["model", "info", "changed.model"]))
        assert re.search("damaged|cut short", capsys.readouterr().err) or not status
    assert statuses == {0, 1}


def test_a_failed_export_names_the_true_cause(site, model, files, tmp_path):
    def cause(path, *more, output="new.onnx", status=1):
        arguments = "model", "export", path, "--output", output, *more, "-p", site.stack()
        return tool(*arguments, env=site.variables, status=status).stderr

    plain = files / "plain.model"
    numpy.savez("words.npz", image=["no", "numbers"])
    assert "image" in cause(plain, "--sample", "words.npz")
    assert "is not UTF-8" in cause(plain, output=os.fsdecode(b"caf\xe9.onnx"), status=2)
    code = "import cntk; cntk.relu(cntk.input_variable((2**30, 2**30))).save('huge.model')"
    run(site.stack() / "bin/python", "-c", code)
    assert "numbers" in cause("huge.model")


def start_export(site, owner, files, **more):
    command = [TOOL, "model", "export", files / "plain.model", "--output", "new.onnx"]
    variables = {name: str(value) for name, value in (owner | more).items()}
    return subprocess.Popen([*command, "-p", site.stack()], env=variables)


def test_an_export_that_is_told_to_end_leaves_nothing(site, owner, files, libraries, tmp_path):
    with start_export(site, owner, files) as export:
        while not any(tmp_path.glob(".cntk-export-*/job.json")):
            assert export.poll() is None
            time.sleep(0.005)
        export.terminate()
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"]


def test_clean_waits_for_an_export(site, owner, files, libraries, tmp_path):
    state = tmp_path / "state"
    state.mkdir()
    run("cp", "-al", site.state / "cntk-env.json", state)
    run("cp", "-al", "--parents", libraries.relative_to(site.state), state, cwd=site.state)
    (state / "toolchain").symlink_to(site.state / "toolchain")
    with start_export(site, owner, files, CNTK_ENV_HOME=state) as export:
        while not any(tmp_path.glob(".cntk-export-*/job.json")):
            assert export.poll() is None
            time.sleep(0.005)
        tool("clean", env=owner | {"CNTK_ENV_HOME": state})
    assert (export.returncode, [*state.glob("runners/onnx-*")]) == (0, [])


def test_no_command_connects_to_anything(site, owner, files, libraries, tmp_path):
    """With all installed, none needs the package sources. Each runs with no network to reach."""
    user = scratch_variables(tmp_path / "private") | {"CNTK_ENV_HOME": site.state}
    del user["ORT_DISABLE_TELEMETRY"]
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmmsg", "-o", "calls"]
    needs("strace")
    for command in (
        ["model", "export", files / "plain.model", "--output", "new.onnx"],
        ["model", "info", "new.onnx"],
        ["check"],
        ["doctor"],
    ):
        run(*sandbox("--unshare-net"), *trace, TOOL, *command, "-p", site.stack(), env=user)
        calls = (tmp_path / "calls").read_text().splitlines()
        # The doctor's two ranks find each other on loopback. A name's lookup would go to port 53.
        sent = [call for call in calls if "AF_INET" in call]
        assert [call for call in sent if "127.0.0.1" not in call or "htons(53)" in call] == []
    assert [path for path in (tmp_path / "private/user").rglob("*") if path.is_file()] == []


def test_with_no_environment_it_makes_what_it_needs(owner, site, files, tmp_path):
    """The state folder here is new, but for the packages."""
    state = tmp_path / "state"
    state.mkdir()
    shutil.copy(site.state / "cntk-env.json", state)
    for shared in ("toolchain", "pkgs", "channel", "lock"):
        (state / shared).symlink_to(site.state / shared)
    env = scratch_variables(tmp_path / "new") | {"CNTK_ENV_HOME": state}
    assert "shapes are left out" in tool("model", "info", files / "plain.model", env=env).stderr
    made = tool("model", "export", files / "plain.model", "--output", "new.onnx", env=env)
    assert "Wrote new.onnx." in made.stdout
    assert str(state) not in tool("list", env=env).stdout


@pytest.mark.parametrize("python", [slow("2.7"), slow(NEWEST)])
def test_the_environment_is_left_unchanged(site, model, files, tmp_path, python):
    prefix = site.stack(python)
    listing = ["find", prefix, "-printf", "%p %T@\n"]
    before = run(*listing).stdout
    model("export", files / "v1.dnn", "--output", tmp_path / "new.onnx", prefix=prefix)
    assert run(*listing).stdout == before


@pytest.mark.parametrize(("first_seed", "count"), [(0, 12), slow(12, 240)])
def test_random_graphs_export(site, export_all, tmp_path, first_seed, count):
    program(site.stack(), "random_graphs.py", tmp_path, first_seed, count)
    results = export_all(tmp_path)
    assert (len(results), refused(results)) == (count, {})
    # The judge shares no code with the export's own proof.
    program(site.stack(), "record_answers.py", *tmp_path.glob("*.model"))
    pairs = [tmp_path / f"{name}.{end}" for name in results for end in ("onnx", "model.npz")]
    judged = program(TOOL.parent.parent, "in_runtime.py", "onnxruntime", *pairs)
    assert judged == dict.fromkeys(results, "ok")


def test_a_block_that_a_load_would_mend_exports_as_it_is(site, model, predict, tmp_path):
    """Release 0.4 saved softplus so. Under another name, nothing mends it before it is saved."""
    code = "import cntk as C; hole, x = C.placeholder(), C.input_variable(2, name='x');"
    code += (
        "C.as_block(C.softplus(4 * hole) * 0.25, [(hole, x)], 'softpluz', 'y').save('old.model')"
    )
    run(site.stack() / "bin/python", "-c", code)
    old = tmp_path / "old.model"
    old.write_bytes(old.read_bytes().replace(b"softpluz", b"softplus"))
    model("export", old, "--output", tmp_path / "new.onnx")
    numpy.savez("sample.npz", x=numpy.float32([[0, 1]]))
    found = predict(tmp_path / "new.onnx", tmp_path / "sample.npz")["y"]
    assert flat(found) == pytest.approx(numpy.log1p(numpy.exp([0, 4])) / 4, abs=1e-6)


def test_what_only_a_gpu_ran_runs_on_a_cpu(site, model, user, tmp_path):
    """The GPU's libraries share no code with the exporter."""
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir(), new.mkdir()
    program(site.stack(), "save_zoo.py", old)
    for path in old.iterdir():
        if path.stem.startswith(("cudnn", "dilated", "halves")):
            model("export", path, "--output", new / path.name)
        else:
            path.unlink()
    assert model("info", old / "cudnn_gru.model")["gpu_only"] == ["cuDNN gru"]
    gpu_stack = site.stack("3.6", "gpu")
    right = program(gpu_stack, "run_zoo.py", old, "gpu", before=software_gpu(), env=user)
    found = program(site.stack(), "run_zoo.py", new, "cpu")
    assert len(found) == 5
    for name in found:
        allowed = 1e-2 if name == "halves.model" else 1e-4
        assert flat(found[name]["outputs"]) == pytest.approx(
            flat(right[name]["outputs"]), abs=allowed, rel=allowed
        )


@pytest.mark.slow
def test_a_model_of_over_two_gigabytes(site, model, tmp_path):
    program(site.stack(), "large_model.py", "large.model")
    result = model("export", "large.model", "--output", "large.onnx")
    assert result["files"] == ["large.onnx", "large.onnx.data"]
    assert (tmp_path / "large.onnx.data").stat().st_size > 2**31
    assert model("info", "large.onnx")["parameters"] >= 4 * 12000**2
