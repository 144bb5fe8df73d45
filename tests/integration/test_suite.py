"""`check --suite`."""

import json

import pytest
from support import NEWEST, run, site_packages, slow, tool, write


def listing(prefix):
    return run("find", prefix, "-type", "f", "-printf", "%p %s %T@\n").stdout


@pytest.mark.parametrize(
    ("python", "words", "least"),
    [
        (NEWEST, ["io_tests", "non_linear", "userfunction_test"], 230),
        slow("3.6", [], 1720),
        slow(NEWEST, [], 1720),
    ],
)
def test_microsofts_own_tests_pass_and_change_nothing(site, builder, python, words, least):
    prefix = site.stack(python)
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
        "@pytest.fixture\ndef fatal(): yield; os.abort()\n"
        "def test_crash_in_teardown(fatal): assert os.sep\n"
        "def test_fine(): assert os.sep\n",
    )
    command = ["check", "-p", prefix, "--json", "--suite", "non_linear"]
    summary = json.loads(tool(*command, env=builder, status=1).stdout)
    assert summary["passed"] == 1
    assert list(summary["unexpected_failures"].values()) == [
        "it was killed by SIGABRT",
        "it was killed by SIGABRT",
        "ValueError: off by one",
    ]
