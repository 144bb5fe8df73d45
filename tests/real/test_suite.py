"""`check --suite`."""

import json

import pytest
from support import run, site_packages, slow, tool, write


def listing(prefix):
    return run("find", prefix, "-type", "f", "-printf", "%p %s %T@\n").stdout


@pytest.mark.parametrize(
    ("words", "least"), [(["io_tests", "non_linear", "learner"], 280), slow([], 1575)]
)
def test_microsofts_own_tests_pass_and_change_nothing(site, builder, words, least):
    prefix = site.stack()
    before = listing(prefix)
    result = tool("check", "-p", prefix, "--json", "--suite", *words, env=builder)
    summary = json.loads(result.stdout)
    assert summary["unexpected_failures"] == {}
    assert summary["passed"] >= least
    assert "io/tests/io_tests.py" in result.stderr
    assert listing(prefix) == before


def test_surprises_are_reported_and_a_crash_loses_no_other_test(copy, builder):
    prefix = copy()
    write(
        site_packages(prefix) / "cntk/ops/tests/non_linear_test.py",
        "import os, pytest\n"
        "def test_crash(): os.abort()\n"
        "def test_wrong(): raise ValueError('off by one')\n"
        "def test_fine(): assert os.sep\n",
    )
    command = ["check", "-p", prefix, "--json", "--suite", "non_linear"]
    summary = json.loads(tool(*command, env=builder, status=1).stdout)
    assert summary["passed"] == 1
    assert list(summary["unexpected_failures"].values()) == [
        "it was killed by SIGABRT",
        "ValueError: off by one",
    ]
