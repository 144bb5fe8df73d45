"""The table of CNTK's operations, in programs/operations, on each kind of stack."""

import pytest
from proofs import MENDED_ROWS, MPI_OPTIONS
from support import NEWEST, program, slow, software_gpu

SAMPLES = 4
REDUCTIONS = ("sum", "mean", "max", "min", "prod", "log_sum_exp")
# CNTK 2.5.1 lacks these, or the options that their rows use, and raises an error.
LATER_THAN_2_5 = ("atan", "tan ", "eye_like", "fmeasure", "straight_through_impl", "elu with_alpha")
LATER_THAN_2_5 += ("layers.SequentialConvolution", "layers.LayerNormalization of_each_sample")
LATER_THAN_2_5 += ("param_relu", "slice along_two_axes", "Function attributes_of_a_reduction")
LATER_THAN_2_5 += ("layers.Recurrence of_a_users_function",)
LATER_THAN_2_5 += tuple(f"reduce_{x} over_static_axes" for x in REDUCTIONS)
# And it documents another order for these.
LATER_THAN_2_5 += ("depth_to_space", "space_to_depth")


def failures(prefix, user, *arguments, **options):
    variables = user | {"OMP_NUM_THREADS": "1"} | options.pop("env", {})
    report = program(
        prefix, "operations/run.py", *arguments, env=variables, timeout=30000, **options
    )
    assert report["rows"] >= len(arguments[2:] or range(200))
    return report["failures"]


def test_every_public_name_has_a_row_or_a_reason(site):
    assert program(site.stack(), "operations/names.py") == {"unproved": [], "unknown": []}


@pytest.mark.parametrize(
    ("python", "release", "samples"),
    [
        ("3.6", "2.7", SAMPLES),
        (NEWEST, "2.7", SAMPLES),
        slow("3.6", "2.7", 50 * SAMPLES),
        slow("2.7", "2.7", SAMPLES),
        slow("3.6", "2.6", SAMPLES),
        slow("3.5", "2.5.1", SAMPLES),
    ],
)
def test_each_row_agrees_with_its_reference(site, user, noting_options, python, release, samples):
    variables = noting_options if (python, release) == ("3.6", "2.7") else {}
    found = failures(site.stack(python, "cpu", release), user, "cpu", samples, env=variables)
    excused = LATER_THAN_2_5 if release == "2.5.1" else ()
    assert {row: why for row, why in found.items() if not row.startswith(excused)} == {}


def test_the_mends_hold_without_the_tuning(site, user):
    assert failures(site.stack(), user, "cpu", 1, env={"CNTK_ENV_NO_TUNING": "1"}) == {}


@pytest.mark.parametrize(("samples", "words"), [(1, MENDED_ROWS), slow(50 * SAMPLES, [])])
def test_on_the_software_gpu(site, user, samples, words):
    prefix = site.stack("3.6", "gpu")
    assert failures(prefix, user, "gpu", samples, *words, before=software_gpu()) == {}


@pytest.mark.parametrize(
    ("python", "release", "device", "workers", "samples"),
    [
        ("3.6", "2.7", "cpu", 2, 6),
        (NEWEST, "2.7", "cpu", 3, 3),
        slow("3.6", "2.7", "cpu", 4, 100),
        slow("3.6", "2.7", "gpu", 2, 1),
        slow("3.6", "2.6", "cpu", 2, 6),
        slow("3.6", "2.5.1", "cpu", 2, 6),
    ],
)
def test_workers_agree_with_one_process(
    site, user, noting_options, python, release, device, workers, samples
):
    prefix = site.stack(python, device, release)
    before = [prefix / "bin/mpiexec", *MPI_OPTIONS, "-n", workers]
    before = (software_gpu() if device == "gpu" else []) + before
    variables = user | noting_options | {"OMP_NUM_THREADS": "1"}
    report = program(
        prefix,
        "operations/with_workers.py",
        device,
        samples,
        before=before,
        env=variables,
        timeout=30000,
    )
    assert report["workers"] == workers


def test_the_judges_have_given_every_option(site, noting_options, request):
    """It comes after the tests of this file, of test_ctc.py and of test_image_reader.py."""
    chosen = {item.originalname for item in request.session.items}
    judges = {
        "test_losses_and_gradients",
        "test_changes_of_colour",
        "test_each_row_agrees_with_its_reference",
    }
    if not judges <= chosen:
        pytest.skip("it needs the judges to have run")
    assert program(site.stack(), "operations/options.py", env=noting_options) == []
