"""run_test_file.py RUNNER FILE DONE RESULTS: runs a file of CNTK's tests, less those in DONE.

Appends a line of JSON to RESULTS as each test starts and ends, so a crash loses only that test.
A test has ended only once its teardown has.
"""

import json
import os
import sys

MYPY = False
if MYPY:
    from typing import Any, List


class Recorder(object):
    def __init__(self, done, results):
        # type: (List[str], str) -> None
        self.done, self.results = set(done), results
        self.outcome = ("passed", "")

    def write(self, node, outcome, detail=""):
        # type: (str, str, str) -> None
        line = json.dumps({"test": node.partition("::")[2], "outcome": outcome, "detail": detail})
        with open(self.results, "a") as stream:
            stream.write(line + "\n")

    def pytest_collection_modifyitems(self, items):
        # type: (List[Any]) -> None
        items[:] = [item for item in items if item.nodeid.partition("::")[2] not in self.done]

    def pytest_collectreport(self, report):
        # type: (Any) -> None
        if not report.passed:
            self.write(report.nodeid, report.outcome, str(report.longrepr))

    def pytest_runtest_logstart(self, nodeid):
        # type: (str) -> None
        self.write(nodeid, "started")
        self.outcome = ("passed", "")

    def pytest_runtest_logreport(self, report):
        # type: (Any) -> None
        if not report.passed and self.outcome[0] != "failed":
            self.outcome = (report.outcome, report.longreprtext if report.failed else "")
        if report.when == "teardown":
            self.write(report.nodeid, *self.outcome)


def main(runner, path, done, results):
    # type: (str, str, str, str) -> None
    sys.path[0] = runner
    import pytest

    with open(done) as stream:
        recorder = Recorder(json.load(stream), results)
    # The cache would be written into the environment. Assertions are left as Microsoft wrote them.
    options = ["-p", "no:cacheprovider", "-o", "addopts=", "--assert=plain", "--tb=native", "-q"]
    temporary = "--basetemp=" + os.path.abspath("tmp")
    sys.exit(pytest.main(options + [temporary, path], plugins=[recorder]))


if __name__ == "__main__":
    main(*sys.argv[1:])
