"""The hooks, in each real shell and under each real client."""

import os
import re
from pathlib import Path

import pytest
from shells import SHELLS
from support import run, site_packages, tool, write

# For these shells the clients' own scripts break on a quote, before any hook runs.
NO_QUOTE = {"bash", "dash", "zsh", "tcsh"}
# micromamba's hook for tcsh does not parse, and its `source` lines quote the path twice.
MICROMAMBA_TCSH = r"""alias micromamba '{} shell \!* -s tcsh | tr -d \" >step.csh; source step.csh'
"""
WATCHED = re.compile("LD_LIBRARY_PATH|PYTHON|_?CNTK|_cntk")


def recorded(name):
    entries = (entry.partition("=") for entry in Path(f"{name}.env").read_text().split("\0"))
    return {key: value for key, _, value in entries if WATCHED.match(key)}


def scenario(shell, activate, deactivate, stack):
    first, second = (activate.format(shell.variable.format(name)) for name in ("FIRST", "SECOND"))
    stacked = activate.format(f"{stack} " + shell.variable.format("SECOND"))
    own = shell.variable.format("LD_LIBRARY_PATH").strip('"')
    return [
        *(shell.start, shell.record("start")),
        *(first, shell.record("active"), first, shell.record("twice")),
        # After an install, conda runs the deactivate hook first.
        *[shell.source.format(shell.variable.format("UNPAIRED"))] * 2,
        *(shell.record("unpaired"), deactivate, shell.record("ended")),
        *(first, stacked, shell.record("stacked"), deactivate, shell.record("unstacked")),
        *(shell.assign.format("LD_LIBRARY_PATH", f"{own}:/my libs"), deactivate),
        shell.record("edited"),
        *(shell.assign.format("LD_LIBRARY_PATH", ""), shell.record("empty")),
        *(second, shell.record("filled"), deactivate, shell.record("emptied")),
    ]


def round_trip(site, user, copy, name, hook, activate, deactivate, stack="--stack"):
    shell = SHELLS[name]
    first, second = copy(name="Zoë env" if name in NO_QUOTE else "Zoë's env"), copy(name="second")
    variables = user | {
        "PATH": f"{site.tools}/bin:{user['PATH']}",
        "PYTHONPATH": "/mine/$(touch executed) *",
        "HOOK": write(Path(f"hook.{shell.extension}").absolute(), hook),
        "MAMBA_ROOT_PREFIX": Path("root").absolute(),
        "FIRST": first,
        "SECOND": second,
        "UNPAIRED": first / f"etc/conda/deactivate.d/cntk.{shell.extension}",
    }
    steps = scenario(shell, activate, deactivate, stack)
    result = run(
        *shell.command, write(Path(f"s.{shell.extension}"), "\n".join(steps) + "\n"), env=variables
    )

    assert result.stdout == ""
    lines = result.stderr.splitlines()
    assert [line for line in lines if not line.startswith("cntk-env: ")] == []
    assert sum("FeedForwardNet trained" in line for line in lines) == 2  # once an environment
    assert not Path("executed").exists()

    start, active = recorded("start"), recorded("active")
    assert "LD_LIBRARY_PATH" not in start
    assert active["LD_LIBRARY_PATH"] == f"{first}/lib/cntk/lib"
    assert active["PYTHONPATH"] == f"{first}/lib/cntk/python:{start['PYTHONPATH']}"
    assert recorded("twice") == recorded("unstacked") == active
    assert recorded("unpaired") == recorded("ended") == start
    assert recorded("stacked")["LD_LIBRARY_PATH"] == f"{second}/lib/cntk/lib"
    assert recorded("edited") == start | {"LD_LIBRARY_PATH": "/my libs"}
    assert recorded("filled")["LD_LIBRARY_PATH"] == f"{second}/lib/cntk/lib"
    assert recorded("emptied") == recorded("empty")


@pytest.mark.parametrize("name", SHELLS)
def test_round_trip_under_conda(site, conda, user, copy, name):
    hook = run(
        conda, f"shell.{SHELLS[name].hook_name}", "hook", env=user | {"CONDA_AUTO_ACTIVATE": "0"}
    ).stdout
    stack = "-Stack" if name == "pwsh" else "--stack"
    round_trip(site, user, copy, name, hook, "conda activate {}", "conda deactivate", stack)


@pytest.mark.parametrize("name", SHELLS)
def test_round_trip_under_micromamba(site, user, copy, name):
    hook = run(site.micromamba, "shell", "hook", "-s", SHELLS[name].hook_name, env=user).stdout
    if name == "tcsh":
        hook = MICROMAMBA_TCSH.format(site.micromamba)
    steps = "micromamba activate {}", "micromamba deactivate"
    round_trip(site, user, copy, name, hook, *steps)


@pytest.mark.parametrize("name", SHELLS)
def test_the_hooks_take_any_prefix_as_text(site, user, copy, name):
    """The clients' own scripts do not, so this sets CONDA_PREFIX as they would."""
    shell, prefix = SHELLS[name], copy(name="é \"a\" 'b' $(touch executed) `touch executed` [*]!")
    hooks = {
        w.upper(): prefix / f"etc/conda/{w}.d/cntk.{shell.extension}"
        for w in ("activate", "deactivate")
    }
    steps = [
        line
        for hook in hooks
        for line in (shell.source.format(shell.variable.format(hook)), shell.record(hook))
    ]
    variables = user | hooks | {"CONDA_PREFIX": prefix, "PATH": f"{site.tools}/bin:{user['PATH']}"}
    result = run(
        *shell.command, write(Path(f"s.{shell.extension}"), "\n".join(steps) + "\n"), env=variables
    )
    assert "FeedForwardNet trained" in result.stderr
    assert recorded("ACTIVATE")["LD_LIBRARY_PATH"] == f"{prefix}/lib/cntk/lib"
    assert list(recorded("DEACTIVATE")) == ["CNTK_ENV_HOME"]
    assert not Path("executed").exists()


def test_system_programs_are_left_alone(site, user):
    prefix = site.stack("3.6", "gpu")
    names = os.listdir(prefix / "lib/cntk/lib")
    assert all(re.match(r"(lib)?Cntk\.|libcntk-", name) for name in names)
    assert os.listdir(prefix / "lib/cntk/python") == ["cntk_check"]
    assert not (site_packages(prefix) / "cntk/libs").exists()

    linked = ["sh", "-c", "ldd /usr/bin/ssh /usr/bin/curl /usr/bin/git | cut -d'(' -f1"]
    active = tool("run", "-p", prefix, "--", *linked, env=user | {"CNTK_ENV_SKIP_CHECK": "1"})
    assert active.stdout == run(*linked, env=user).stdout != ""
