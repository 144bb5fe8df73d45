"""The bridge finds NVIDIA's current libraries, and CNTK's kernels are compiled for the cards."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from cntk_env.check import training
from cntk_env.doctor import paths
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair, list_briefly

AFTER = ["packages.files", "libraries.resolve"]
NEEDS = ["driver", "bridge"]
LINUX_ONLY = True
CURRENT = re.compile(r"lib(cublas|cudnn|curand|cusparse|nccl)\.so\.\d+")


def check(facts: Facts) -> Finding:
    outcome = facts.bridge.result()
    if not outcome:
        return Finding("skip", "no bridge is in use")
    report: Any = outcome.reports[-1] if outcome.reports else {"missing": 1, "loaded": []}
    current = [Path(path) for path in report["loaded"] if CURRENT.fullmatch(Path(path).name)]
    led_to = {entry.resolve() for entry in paths.entries(facts, "LD_LIBRARY_PATH")}
    prefix = facts.environment.provider.prefix.resolve()
    folders = {path.parent.resolve() for path in current} & led_to
    strangers = sorted(folder for folder in folders if not folder.is_relative_to(prefix))
    fix = paths.without(facts, "LD_LIBRARY_PATH", strangers) if strangers else None
    cuda = facts.release.cuda
    if report["missing"]:
        message = f"the bridge to CUDA {cuda} {outcome.failure}"
        return Finding("fail", message, fix or training.switch_command(facts.environment, cuda))
    if strangers:
        message = f"NVIDIA's libraries come from {list_briefly(strangers)}, not the environment"
        return Finding("warn", message, fix)

    kernels = training.kernels_of(facts.environment)
    if outdated := kernels.outdated():
        cards = "compute capability " + " and ".join(outdated)
        repair = Repair(f"compile CNTK's kernels for {cards} again", partial(kernels.ensure, []))
        message = f"CNTK's kernels for {cards} must be compiled again: some in float64 take too "
        message += "many registers to be launched"
        return Finding("fail", message, facts.fix_command, (repair,))
    if lacking := kernels.lacking(facts.driver.result().capabilities):
        cards = "compute capability " + " and ".join(lacking)
        repair = Repair(f"compile CNTK's kernels for {cards}", partial(kernels.ensure, lacking))
        message = f"CNTK's kernels are not compiled for {cards}, so a new job may wait for minutes"
        return Finding("warn", message, facts.fix_command, (repair,))
    compiled = ", ".join(kernels.own()) or "no card"
    return Finding("ok", f"to CUDA {cuda}; the environment has kernels compiled for {compiled}")
