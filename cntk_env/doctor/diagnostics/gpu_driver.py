"""The NVIDIA driver, through NVML and libcuda."""

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.gpu import verdict

NEEDS = ["choice"]
# Normal on a laptop, a login node or in an image build. The other causes are broken set-ups.
NO_GPU_HERE = ("no-driver", "container", "hidden", "no-card", "driver-not-loaded")


def check(facts: Facts) -> Finding:
    if facts.environment.device != "gpu":
        return Finding("skip", "this is the CPU build")
    driver = facts.driver.result()
    fault = verdict.judge_driver(driver, facts.release)
    if not fault:
        seen = f"{len(driver.cards)} of {driver.card_count} card(s) visible"
        return Finding("ok", f"NVIDIA driver {driver.version}, {seen}")
    if fault.cause in NO_GPU_HERE:
        return Finding("warn", f"{fault.message}, so CNTK trains on the CPU", fault.fix)
    fix = facts.choice.result().fix  # another CUDA may suit this driver
    return Finding("fail", f"{fault.message}. Until then no GPU can be used", fix)
