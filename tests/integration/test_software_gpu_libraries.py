"""The software GPU's libraries alone. tests/integration has CNTK on them."""

import json
import sys

import pytest
from support import PROGRAMS, run, software_gpu


def test_it_refuses_what_the_manuals_refuse():
    printed = run(*software_gpu(), sys.executable, PROGRAMS / "refusals.py").stdout
    assert json.loads(printed) == {
        "leading dimension": [0, 7],
        "host memory": [0, 13],
        "dense step": [0, 3],
        "empty tensor": [0, 3],
        "odd count": [0, 105],
        "second free": [0, 17],
    }


@pytest.mark.parametrize("options", [["--card", "H100"], ["--fault", "fire"], ["--cards", "7.0"]])
def test_a_wrong_option_gets_the_usage(options):
    assert "usage:" in run(*software_gpu(*options), "true", status=2).stderr
