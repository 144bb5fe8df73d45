"""The GPU stack, computing on simulated cards."""

import json
import os
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest
from doctoring import ask
from support import NEWEST, TOOL, program, run, sandbox, slow, software_gpu, tool

WHERE = "on the GPU, Software GPU 7.0"
JOB = "import cntk, sys; print(cntk.use_default_device(), flush=True); sys.stdin.read()"


@pytest.fixture
def gpu(site):
    return site.stack("3.6", "gpu")


def check(prefix, *options, status=0, env=None):
    command = [TOOL, "check", "-p", prefix, "--device", "gpu", "--thorough", "--json"]
    return json.loads(run(*software_gpu(*options), *command, status=status, env=env).stdout)


def test_the_conda_line_and_the_first_activation_train_on_the_gpu(site, conda, builder, tmp_path):
    env = builder | {"CONDA_ENVS_DIRS": tmp_path / "envs"}
    tool("channel", "register", env=env)
    run(
        conda,
        "create",
        "-n",
        "cntk-py36",
        "-c",
        "ourchannel",
        "cntk-gpu-stack",
        input="y\n",
        env=env,
    )
    activate = f'eval "$({conda} shell.bash hook)" && conda activate cntk-py36'
    said, deadline = "", time.monotonic() + 600
    while "FeedForwardNet" not in said:  # a check that outlasts the prompt is reported later
        assert time.monotonic() < deadline, said
        said += run(*software_gpu(), "bash", "-c", activate, env=env).stderr
    assert "FeedForwardNet trained on the GPU, Software GPU 7.0, to an error of 0.069" in said
    assert "other kinds of work give the CPU's results" in said


@pytest.mark.parametrize(
    ("python", "card"), [("3.6", "7.5"), slow("2.7", "3.5"), slow(NEWEST, "6.1")]
)
def test_the_thorough_check_passes(site, python, card):
    result = check(site.stack(python, "gpu"), "--card", card)
    assert (result["status"], result["device"], result["left_out"]) == ("ok", "gpu", [])
    kinds = " ".join(result["differences"])
    for word in ("product", "LSTM", "GRU", "sparse", "random", "float16", "float64", "adam"):
        assert word in kinds


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("nan:cudnnRNNBackwardWeights", f"and cuDNN tanh RNN {WHERE} are NaN"),
        ("nan:_adam", f"The results of learner adam {WHERE} are NaN"),
        ("no-image:_launchTensorOp", "CUDA failure 48: no kernel image is available"),
        ("no-image:cublasDgemm", f"Computing float64 product {WHERE} failed: CUBLAS failure 13"),
        ("memory:1500", f"{WHERE} failed: RuntimeError: CUDA failure 2: out of memory"),
        ("hang:cudnnConvolutionBackwardData", f"3x3 convolution {WHERE} gave no answer in 25 s"),
    ],
)
def test_each_planted_fault_fails_the_check_with_its_own_message(gpu, user, fault, words):
    env = user | ({"CNTK_ENV_TIMEOUT": "25"} if "hang" in fault else {})
    result = check(gpu, "--fault", fault, status=1, env=env)
    assert words in result["message"]


def test_a_launch_that_fails_raises_in_a_users_script(gpu):
    before = software_gpu("--fault", "no-image:_launchTensorOp")
    assert "CUDA failure 48" in program(gpu, "many_registers.py", 1, before=before)["error"]


@contextmanager
def job(prefix, *before, **variables):
    """Starts a script that sets no device. Gives the device that it got, while it runs."""
    env = os.environ | {"SOFTWARE_GPU_MACHINE": str(os.getpid())} | variables
    command = [*before, prefix / "bin/python", "-B", "-c", JOB]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), env=env, **pipes) as child:
        yield child.stdout.readline().strip()


def test_jobs_take_the_free_cards_and_then_share_them(gpu):
    two = software_gpu("--card", "7.0", "--card", "6.1")
    with ExitStack() as running:
        devices = [running.enter_context(job(gpu, *two)) for _ in range(4)]
    assert [device[:6] for device in devices] == ["GPU[0]", "GPU[1]", "GPU[0]", "GPU[1]"]


@pytest.mark.parametrize("name", ["{}", "MIG-0000-{}"])
def test_a_job_with_a_card_of_its_own_holds_only_that_one(gpu, name):
    two = software_gpu("--card", "6.1", "--card", "7.0")
    both = ",".join(map(name.format, (0, 1)))
    with job(gpu, *two, CUDA_VISIBLE_DEVICES=name.format(1)) as first:
        assert first == "GPU[0] Software GPU 7.0"
        for visible in (name.format(0), both):
            with job(gpu, *two, CUDA_VISIBLE_DEVICES=visible) as second:
                assert second == "GPU[0] Software GPU 6.1"


def test_a_lock_that_a_program_asks_for_is_still_refused_to_another(gpu):
    env = os.environ | {"SOFTWARE_GPU_MACHINE": str(os.getpid())}
    code = (
        "import cntk; d = cntk.gpu(0); print(d.is_locked(), cntk.try_set_default_device(d, True))"
    )
    command = [*software_gpu(), gpu / "bin/python", "-c", code]
    with job(gpu, *software_gpu()):
        assert run(*command, env=env).stdout == "True False\n"
    assert run(*command, env=env).stdout == "False True\n"


def test_a_user_who_cannot_write_the_lock_folder_gets_the_card(gpu, tmp_path):
    locked = [*software_gpu(), *sandbox("--ro-bind", tmp_path, os.path.realpath("/var/lock"))]
    with job(gpu, *locked) as device:
        assert device == "GPU[0] Software GPU 7.0"


def test_the_doctor_trains_on_the_card_that_a_plain_script_gets(gpu):
    report = ask(gpu, before=software_gpu("--card", "7.0", "--card", "8.0"))
    assert "trained on the GPU, Software GPU 8.0" in report["cntk.training"]
    assert report.problems == {"gpu.cards": "warn"}, report
    assert report.checks["gpu.cards"]["fix"] == f"cntk-env cuda 12 -p {gpu}"


def test_a_training_that_the_doctor_stops_is_not_said_to_go_on(gpu):
    before = software_gpu("--card", "8.0", "--fault", "hang:")
    report = ask(gpu, {"CNTK_ENV_TIMEOUT": "8"}, before)
    assert report["cntk.training"].startswith("the training was stopped after 8 s")


@pytest.mark.parametrize("card", [slow("3.0"), "7.0"])
def test_every_kernel_of_cntks_can_be_decoded(gpu, card):
    code = "import cntk, ctypes; runtime = ctypes.CDLL('libcudart.so.10.0');"
    code += "print(runtime.software_gpu_decode_every_kernel())"
    printed = run(*software_gpu("--card", card), gpu / "bin/python", "-c", code).stdout
    assert int(printed) > 1200


@pytest.mark.slow
def test_cntks_own_gpu_tests_pass(gpu, builder):
    command = [TOOL, "check", "-p", gpu, "--device", "gpu", "--json", "--suite", "ops/", "layers/"]
    summary = json.loads(run(*software_gpu(), *command, env=builder).stdout)
    assert (summary["device"], summary["unexpected_failures"]) == ("gpu", {})
    assert summary["passed"] > 1300


def test_a_dilated_convolution_gives_the_cpus_numbers_or_is_refused(gpu, user):
    """The titles are the kernel, the dilation and the stride."""
    found = program(gpu, "dilations.py", before=software_gpu(), env=user)
    refused = {title for title, outcome in found.items() if "use cntk.pad" in outcome}
    assert refused == {"2 3 1", "4 3 1"}
    assert {found[title] for title in set(found) - refused} == {"right"}
