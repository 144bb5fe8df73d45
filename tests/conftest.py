import os

import pytest
from support import scratch_variables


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
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--leave-none-out"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
