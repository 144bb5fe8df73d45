"""The same seeded programs in Microsoft's wheel and in ours. docs/testing.md has the method."""

import re
import sys
from collections import Counter

import drawing
import pytest
from comparison import planted_faults, runner, surroundings
from comparison.rebuilding import Workshop
from comparison.runner import Side, require_clean
from support import NEWEST, ROOT, last_release, run, site_packages, slow, write

ONE_ROUND = range(len(surroundings.ALL))
LONG = 50
# The case that goes through each patch of CNTK's Python, or else the test that does.
PATCHES = {
    "integer-data": "arrays",
    "share-rows": "from_data",
    "slice-steps": "slices",
    "sparse-data": "sparse_arrays",
}
PATCHES_THAT_COMPUTE_NOTHING = {
    "current-python",  # the wheel does not run there, so ours on that Python is compared with it
    "draw-with-pydot",
    "find-dlls",
    "keep-library-path",
    "keep-path",
    "no-false-warnings",
    "no-pip-import",
}

# CNTK 2.7 does not call the first. Only protobuf's parser of text calls the second.
OUT_OF_REACH = {"cntk_env_mbstowcs", "cntk_env_strtof"}


def wheel_of(site, release="2.7"):
    return Side(site.stack(release=release), site.as_microsofts(release))


def programs(sweeps=range(1)):
    """Those with a share of 1 draw nothing that matters, and so run once."""
    chosen = [draw for sweep in sweeps for draw in runner.draws(["program"], sweep)]
    return [(name, seed) for name, seed in chosen if seed == 0 or drawing.CASES[name].share > 1]


@pytest.mark.parametrize(
    ("python", "release", "sweeps"),
    [
        ("3.6", "2.7", ONE_ROUND),
        ("3.6", "2.6", [0, 1]),
        ("3.6", "2.5.1", [0, 1]),
        slow(NEWEST, "2.7", ONE_ROUND),
        slow("3.6", "2.7", range(LONG * len(ONE_ROUND))),
        slow("3.6", "2.6", range(LONG * 2)),
        slow("3.6", "2.5.1", range(LONG * 2)),
    ],
)
def test_operations_and_trainings(site, python, release, sweeps):
    ours = Side(site.stack(python, "cpu", release))
    require_clean(runner.in_all_surroundings(ours, wheel_of(site, release), release, sweeps))


@pytest.mark.parametrize("release", ["2.7", "2.6", "2.5.1"])
def test_mended_blocks(site, release):
    """Their bodies differ between releases, and a few sweeps do not build them in every way."""
    drawn = [("gather", seed) for seed in range(220)] + [("classifier", seed) for seed in range(60)]
    drawn += [("classifier", seed) for seed in (65505, 65524, 65697)]  # rare kinds of clone
    ours, wheel = Side(site.stack(release=release)), wheel_of(site, release)
    require_clean(runner.compare(ours, wheel, release, drawn))


@pytest.mark.parametrize(
    ("release", "sweeps"), [("2.7", 1), slow("2.6", 1), slow("2.5.1", 1), slow("2.7", LONG)]
)
def test_programs(site, release, sweeps):
    ours, wheel = Side(site.stack(release=release)), wheel_of(site, release)
    require_clean(runner.compare(ours, wheel, release, programs(range(sweeps))))


@pytest.mark.slow
def test_beside_the_real_pytorch(site):
    """On the tests' own Python, the worker imports their PyTorch, and not only its libraries."""
    ours = Side(site.stack("{}.{}".format(*sys.version_info)))
    sweeps = [n for n in ONE_ROUND if "PyTorch" in surroundings.ALL[n].around]
    require_clean(runner.in_all_surroundings(ours, wheel_of(site), "2.7", sweeps))


def without_types(symbols):
    """One case serves a function's instances for floats and doubles."""
    names = run("c++filt", input="\n".join(symbols)).stdout
    return set(re.sub(r"\b(float|double|half)\b", "T", names).splitlines())


def test_all_that_we_take_over_has_a_case_and_passes_the_sanitizers(site, copy, tmp_path):
    workshop = Workshop(tmp_path, copy(), site.state)
    log = write(tmp_path / "entered")
    ours, report = workshop.sanitized(log), runner.Report()
    # The interruptions take nothing else over, and wait for long under the sanitizers.
    quick = [
        x for x in programs() if "interruptions" not in drawing.CASES[x[0]].function.__module__
    ]
    drawn = runner.draws(["operation", "training"], 0) + runner.draws(["operation"], 1)
    for chosen in (quick, drawn + [("learner", seed) for seed in range(4, 30)]):
        runner.compare(ours, wheel_of(site), "2.7", chosen, surroundings.TRACED, report)
    require_clean(report)

    assert report.takeovers - report.entered == set()
    library = workshop.deps / "libcntk-runtime.so"
    exported = run("nm", "-Dj", "--defined-only", library).stdout.split()
    assert without_types(exported) - without_types(log.read_text().split()) == OUT_OF_REACH
    patches = {path.stem for path in ROOT.glob("recipes/cntk/patches/*.patch")}
    assert patches == PATCHES.keys() | PATCHES_THAT_COMPUTE_NOTHING
    assert set(PATCHES.values()) <= report.runs.keys()


def first_case_to_fail(site, prefix):
    ours, wheel = Side(prefix), wheel_of(site)
    report = runner.in_all_surroundings(ours, wheel, "2.7", ONE_ROUND, stops_at_a_failure=True)
    if not report.failures:
        runner.compare(ours, wheel, "2.7", programs(), report=report, stops_at_a_failure=True)
    return next((name for _, name, _ in report.failures), None)


@pytest.mark.slow
def test_planted_faults_are_found(site, copy, tmp_path):
    workshop, found = Workshop(tmp_path, copy(), site.state), {}
    guards = site_packages(workshop.prefix) / "cntk/_guards"
    for folder, faults in [
        (workshop.sources, planted_faults.IN_NATIVE),
        (guards, planted_faults.IN_PYTHON),
    ]:
        for title, (name, right, wrong) in faults.items():
            text = (folder / name).read_text()
            assert text.count(right) == 1, title
            write(folder / name, text.replace(right, wrong))
            workshop.build()
            found[title] = first_case_to_fail(site, workshop.prefix)
            print(title, found[title], flush=True)  # with -s, this tells which case found it
            write(folder / name, text)
    assert all(found.values()), found
    assert len(set(found.values())) > len(found) / 2  # or else a case fails whatever is planted


@pytest.mark.slow
def test_it_finds_the_harm_of_release_0_4(site, user, tmp_path):
    source, prefix = last_release(tmp_path / "old", "08a1107"), tmp_path / "env"
    create = "-m", "cntk_env", "create", "--cpu", "--no-kernel", "-p", prefix
    run(sys.executable, *create, cwd=source, env=user)
    report = runner.in_all_surroundings(Side(prefix), wheel_of(site), "2.7", ONE_ROUND)
    runner.compare(Side(prefix), wheel_of(site), "2.7", programs(), report=report)
    found = Counter(name for _, name, _ in report.failures)
    operations = {"convolution", "pooling", "unpooling", "classifier", "gather", "slices"}
    assert found.keys() >= operations | {"copies", "places", "open_files", "two_savers"}, found
