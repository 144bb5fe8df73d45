import os

import pytest
from support import scratch_variables

# Two workers run the tests. Each keeps to its own files, so that few environments are made twice.
# These are the first worker's. It builds the usual packages, while the other does the quick tests.
FIRST_LANE = ("a_month", "activation", "conda_settings", "doctor_packages", "notebooks", "plugin")
FIRST_LANE += ("software_gpu", "first_check", "projects", "upkeep", "upgrades", "users_data")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = item.path.stem.removeprefix("test_")
        is_first = item.path.parent.name == "integration" and name in FIRST_LANE
        item.add_marker(pytest.mark.xdist_group("first" if is_first else "second"))
    items.sort(key=lambda item: "integration" in item.path.parts)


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
