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
