import os

import proofs
import pytest
from support import PROGRAMS, needs_namespaces, program, run, sandbox, slow, write

from cntk_env.system import host

PROCESSORS = os.cpu_count()
OFF = {"CNTK_ENV_NO_TUNING": "1"}


def test_the_path_suits_the_processor_and_changes_no_result(site):
    tuned, plain = (program(site.stack(), "tuning.py", env=env) for env in ({}, OFF))
    assert "AVX" in tuned["path"] or "avx2" not in host.cpu_info()["flags"]
    assert tuned["leaked"] == []
    assert tuned["loss"] == pytest.approx(plain["loss"], abs=1e-4)


@pytest.mark.parametrize(
    ("processor", "variables", "path"),
    [
        ("EPYC", {}, "AVX2"),
        slow("EPYC", OFF, "Architecture processors"),
        slow("EPYC", {"MKL_ENABLE_INSTRUCTIONS": "SSE4_2"}, "SSE4.2"),
        ("Opteron_G5", {}, "Architecture processors"),  # AMD, with no AVX2
        slow("Nehalem", {}, "SSE4.2"),
    ],
)
def test_each_processor_gets_code_that_it_can_run(site, processor, variables, path):
    emulator = ["/usr/bin/qemu-x86_64", "-cpu", processor]
    variables = variables | {"OMP_NUM_THREADS": "1"}
    report = program(site.stack(), "tuning.py", before=emulator, env=variables)
    assert path in report["path"]
    assert report["loss"] == pytest.approx(program(site.stack(), "tuning.py")["loss"], abs=1e-4)


@pytest.mark.parametrize("release", ["2.7", "2.5.1", "2.6"])
def test_our_loops_give_cntks_results(site, tmp_path, release):
    prefix = site.stack(release=release)
    program(prefix, "elementwise.py", tmp_path / "plain.npz", env=OFF)
    differing = program(prefix, "elementwise.py", tmp_path / "tuned.npz", tmp_path / "plain.npz")
    assert differing.keys() <= {"tanh", "sigmoid", "old_sigmoid"}
    assert all(distance < 5e-7 for found in differing.values() for distance in found)
    # Ours is the more exact, which shows that the loops ran.
    assert "tanh" in differing or "avx2" not in host.cpu_info()["flags"]


def threads(site, *arguments, **options):
    return program(site.stack(), "tuning.py", *arguments, **options)["threads"]


def test_threads_follow_the_affinity_mask(site):
    one = ["/usr/bin/taskset", "-c", min(os.sched_getaffinity(0))]
    assert threads(site, before=one) == 1
    assert threads(site, before=one, env=OFF) == PROCESSORS
    assert threads(site, before=one, env={"OMP_NUM_THREADS": "2"}) == 2
    assert threads(site, "2", before=one) == 2


def test_the_users_thread_count_survives_a_trainer(site):
    assert threads(site, env={"OMP_NUM_THREADS": "1"}) == 1


@pytest.mark.parametrize(
    ("quota", "expected"),
    [({"cpu.max": "50000 100000"}, 1), ({"cpu.max": "max 100000"}, len(os.sched_getaffinity(0)))],
)
def test_threads_follow_the_quota(site, tmp_path, quota, expected):
    for name, text in quota.items():
        write(tmp_path / "cgroup" / name, text)
    before = ["/usr/bin/env", *sandbox("--bind", tmp_path / "cgroup", "/sys/fs/cgroup")]
    assert threads(site, before=before) == expected


@pytest.mark.parametrize("mount", ["cpu", "cpu,cpuacct", "cpuacct,cpu"])
def test_threads_follow_a_quota_of_cgroup_v1(site, tmp_path, mount):
    write(tmp_path / f"cgroup/{mount}/job/cpu.cfs_quota_us", "50000")
    write(tmp_path / f"cgroup/{mount}/job/cpu.cfs_period_us", "100000")
    write(tmp_path / "groups", "5:memory:/job\n4:cpu,cpuacct:/job/step\n")
    mounts = "mount --bind cgroup /sys/fs/cgroup && mount --bind groups /proc/$$/cgroup"
    needs_namespaces()
    before = ["/usr/bin/unshare", "-rm", "/bin/sh", "-c", f'{mounts} && exec "$@"', "-"]
    assert threads(site, before=before) == 1 < threads(site)


def test_local_ranks_share_the_processors(site, tmp_path):
    prefix = site.stack()
    ranks = ["--bind-to", "none", "-n", "2", prefix / "bin/python", PROGRAMS / "ranks.py", tmp_path]
    run(prefix / "bin/mpiexec", *proofs.MPI_OPTIONS, *ranks, env={})
    for report in proofs.agreed_reports(tmp_path):
        assert report["threads"] <= max(1, PROCESSORS // 2)
