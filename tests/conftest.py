import os

import pytest
from support import scratch_variables

# Three workers run the tests. Each keeps to its own files, so that few environments are made twice.
# The first builds the usual packages, while the second does the quick tests and all that is not
# named here. The third only computes, and takes the time that the others spend waiting.
FIRST_LANE = ("a_month", "activation", "conda_settings", "doctor_packages", "notebooks", "plugin")
FIRST_LANE += ("software_gpu", "first_check", "projects", "upkeep", "upgrades", "users_data")
THIRD_LANE = ("comparison", "costs", "engine", "native", "readers", "tuning")


def lane_of(item):
    name = item.path.stem.removeprefix("test_")
    if item.path.parent.name == "windows":  # for whichever worker is done first
        return "windows"
    if name in THIRD_LANE:
        return "third"
    return "first" if item.path.parent.name == "integration" and name in FIRST_LANE else "second"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(lane_of(item)))
    items.sort(key=lambda item: "integration" in item.path.parts)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """The others' first activations have only seconds, so the third gives way to them."""
    if lane_of(item) == "third" and "PYTEST_XDIST_WORKER" in os.environ:
        os.nice(max(0, 10 - os.nice(0)))


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """Every test is a new user, in this process and in its children."""
    variables = scratch_variables(tmp_path / "scratch")
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return variables


def pytest_addoption(parser):
    parser.addoption("--leave-none-out", action="store_true", help="fail if a test is skipped")


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        terminalreporter.section("left out")
        for report in skipped:
            terminalreporter.line(
                f"{report.nodeid}: {report.longrepr[2].removeprefix('Skipped: ')}"
            )


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")  # a worker has none
    skipped = reporter and reporter.stats.get("skipped")
    if skipped and session.config.getoption("--leave-none-out"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
