"""Keras and h5py versions that the solver refuses, but pip does not."""

from packaging.version import Version

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly

# For each: the first version that fails, why, the conda package that holds ours, and pip's.
LIMITS = {
    "keras": ("2.4", "has no CNTK backend", "cntk-keras", "keras==2.2.4"),
    "h5py": ("3", "breaks load_model ('str' object has no attribute 'decode')", "h5py", "h5py<3"),
}


def check(facts: Facts) -> Finding:
    environment = facts.environment
    if not environment.named("keras"):
        return Finding("skip", "Keras is not installed")
    found, ours = environment.named(*LIMITS), environment.packages.get("cntk-keras")
    if ours and "h5py >=3" in ours.record["depends"]:  # it is patched for that
        found = environment.named("keras")
    bad = [d for d in found if Version(d.version) >= Version(LIMITS[d.name][0])]
    if not bad:
        return Finding("ok", list_briefly(f"{d.name} {d.version}" for d in found))

    steps = []
    for distribution in bad:
        _, _, package, requirement = LIMITS[distribution.name]
        if distribution.from_pip and package in environment.packages:
            replaced = environment.packages[package]
            steps.append(repairs.restore(environment, [replaced], [distribution]))
        else:
            steps.append(repairs.pip_install(environment, [requirement]))
    message = "\n".join(f"{d.name} {d.version} {LIMITS[d.name][1]}" for d in bad)
    return Finding("fail", message, facts.fix_command, tuple(steps))
