"""Machines with no network, and more than one host."""

import os
import shutil
import signal
import subprocess
import time

import proofs
import pytest
from support import PROGRAMS, needs, needs_namespaces, run, sandbox, script, tool, write


def test_a_pack_works_elsewhere_with_no_network_and_no_conda(site, builder, user, tmp_path):
    original = site.stack()
    printed = tool("pack", "-p", original, "--output", "my env.tar.gz", env=builder).stdout
    assert (tmp_path / "my env.tar.gz").stat().st_mode == write(tmp_path / "other").stat().st_mode
    assert "exists" in tool("pack", "-p", original, "--output", "my env.tar.gz", status=1).stderr

    alone = [
        "/usr/bin/env",
        *sandbox("--unshare-net", "--tmpfs", site.folder, "--tmpfs", site.state),
    ]
    steps = printed.splitlines()[-1] + " && cntk-env doctor"
    result = run(*alone, "bash", "-c", steps, env=user | {"PATH": "/usr/bin:/bin"})
    assert "FeedForwardNet trained" in result.stderr  # the first activation's
    assert "WARN" not in result.stdout
    for proof in proofs.ALL:
        proof(tmp_path / "cntk", tmp_path, alone)


TWO_HOSTS = """
set -e
mount -t tmpfs none /run
ip netns add second
ip link add wire type veth peer wire netns second
connect='ip address add $0/24 dev wire && ip link set wire up && ip link set lo up'
sh -c "$connect" 10.77.0.1
ip netns exec second sh -c "$connect" 10.77.0.2
exec env -i PATH=/usr/bin:/bin "$@"
"""


@pytest.fixture
def two_hosts(site, tmp_path):
    """The start of an mpiexec command that runs in one network namespace and reaches another."""
    needs("ip"), needs_namespaces()
    # As ssh does: a new shell on the other host, with none of our variables.
    login = 'env -i PATH=/usr/bin:/bin sh -c "hostname second; $*"'
    agent = script(
        tmp_path / "login",
        f"shift; exec {shutil.which('ip')} netns exec second /usr/bin/unshare -u {login}",
    )
    hosts = write(tmp_path / "hosts", "10.77.0.1 slots=1\n10.77.0.2 slots=1\n")
    prefix = site.stack()
    return [
        *("unshare", "-rnm", "sh", "-c", TWO_HOSTS, "-", prefix / "bin/mpiexec"),
        *("--allow-run-as-root", "--hostfile", hosts, "--mca", "plm_rsh_agent", agent),
        *("-n", "2", prefix / "bin/python", PROGRAMS / "ranks.py", tmp_path),
    ]


def test_two_hosts_end_with_equal_weights(two_hosts, tmp_path):
    run(*two_hosts, timeout=180)
    first, second = proofs.agreed_reports(tmp_path)
    assert first["host"] != second["host"] == "second"


def test_a_killed_rank_ends_the_job(two_hosts, tmp_path):
    job = subprocess.Popen([*two_hosts, "100000000"])
    try:
        note = tmp_path / "1.pid"
        while not (note.exists() and note.read_text()):
            assert job.poll() is None
            time.sleep(0.1)
        os.kill(int(note.read_text()), signal.SIGKILL)
        assert job.wait(180) != 0
    finally:
        job.terminate()
