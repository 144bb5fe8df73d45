"""The table of operations, and the comparison with Microsoft's Windows wheel."""

import re
import zipfile
from contextlib import contextmanager

import drawing
import pytest
from comparison import runner, surroundings
from comparison.runner import Side, require_clean
from proofs import MENDED_ROWS
from support import PROGRAMS, sandbox, slow

from cntk_env import catalog

# Under wine, CNTK takes a second to name the call stack of an error.
QUICK_ERRORS = {"CNTK_CI_NO_STACKTRACE": "1"}
SURROUNDINGS = [each for each in surroundings.ALL if each.around in ("nothing", "threads")]


@pytest.fixture(scope="session")
def wheel(site, wine, stack):
    """It gets only the libraries that it lacks."""
    file = catalog.load().releases["2.7"].wheels["win-64"]["3.6"].file
    folder, library = wine.drive / "wheel", stack() / "Library"
    with zipfile.ZipFile(site.state / "sources" / file) as archive:
        archive.extractall(folder)
    wine.run(stack() / "python.exe", "-c", "import cntk", env={"PYTHONPATH": wine.path(folder)})
    libraries = [folder / "cntk/libs", library / "bin", library / "lib/cntk/fallback"]
    variables = {"PYTHONPATH": wine.path(folder), "WINEPATH": ";".join(map(wine.path, libraries))}
    return Side(stack(), variables | QUICK_ERRORS, wine)


@pytest.mark.parametrize(
    ("python", "device", "samples", "words"),
    [
        ("3.6", "cpu", 1, MENDED_ROWS),
        slow("3.6", "cpu", 4, []),
        slow("3.6", "gpu", 1, []),  # that build, on the CPU
        slow("3.5", "cpu", 1, []),
        slow("2.7", "cpu", 1, []),
    ],
)
def test_each_row_agrees_with_its_reference(wine, stack, python, device, samples, words):
    table = PROGRAMS / "operations/run.py", "cpu", str(samples), *words
    report = wine.python(stack(python, device), *table, env=QUICK_ERRORS, timeout=3000)
    assert report["failures"] == {}
    assert report["rows"] >= len(words or range(200))


@pytest.mark.slow
def test_the_distributed_learners_with_one_worker(wine, stack):
    report = wine.python(stack(), PROGRAMS / "operations/with_workers.py", "cpu", "3")
    assert report["workers"] == 1


@pytest.mark.parametrize("setting", [{"OMP_THREAD_LIMIT": "1"}, {"KMP_LIBRARY": "serial"}])
def test_fewer_threads_than_asked_for_give_the_right_gradient(wine, stack, setting):
    env = setting | {"OMP_NUM_THREADS": "2"}
    assert max(wine.python(stack(), PROGRAMS / "few_threads.py", env=env, timeout=120)) < 0.01


def test_some_draws_agree_with_the_wheel(wine, stack, wheel):
    chosen = [*runner.half_of(0), ("shared_checkpoints", 0)]
    require_clean(runner.compare(Side(stack(), QUICK_ERRORS, wine), wheel, "2.7", chosen))


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_operations_and_trainings(wine, stack, wheel, device):
    ours, report = Side(stack("3.6", device), QUICK_ERRORS, wine), runner.Report()
    for sweep, around in enumerate(SURROUNDINGS if device == "cpu" else [surroundings.PLAIN] * 3):
        chosen = runner.draws(["operation", "training"], sweep)
        runner.compare(ours, wheel, "2.7", chosen, around, report)
    require_clean(report)


@pytest.mark.slow
def test_programs(wine, stack, wheel):
    chosen = runner.draws(["program"], 0, drawing.WINDOWS)
    require_clean(runner.compare(Side(stack(), QUICK_ERRORS, wine), wheel, "2.7", chosen))


@contextmanager
def with_no_server(wine):
    """wine's server opens the files, so one must start where the small disk is mounted."""
    wine.stop()
    try:
        yield
    finally:
        wine.start()


@pytest.mark.slow
def test_saves_on_a_full_disk(wine, stack, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    small = sandbox("--size", str(600 << 10), "--tmpfs", disk)
    with with_no_server(wine):
        seen = wine.python(stack(), PROGRAMS / "full_disk.py", disk, before=small)
    assert len(seen) == 5
    for found in seen.values():  # after a write that it has cut short, wine names an earlier error
        assert found["is_kept"] and re.search("No space left|nothing was saved", found["error"])
