"""CNTK is installed once, with what it imports."""

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly

AFTER = ["packages.files"]


def check(facts: Facts) -> Finding:
    environment = facts.environment
    ours = environment.named("cntk", "cntk-gpu")
    versions = list_briefly(
        f"{d.name} {d.version}" for d in ours + environment.named("numpy", "scipy")
    )
    if not ours and not facts.clone:
        return repairs.with_our_stack(facts, "fail", "CNTK is not installed here")
    if len({d.name for d in ours}) > 1:
        message = "cntk and cntk-gpu are both installed, and have overwritten each other's files"
        return repairs.with_our_stack(facts, "fail", message)

    native = environment.packages.get("libcntk")
    if native and "cntk" in environment.packages:
        python_side = environment.packages["cntk"].version
        if python_side != native.version:
            message = f"cntk {python_side} cannot load the libraries of libcntk {native.version}"
            return repairs.with_our_stack(facts, "fail", message)

    sites = environment.import_folders
    if absent := [n for n in ("numpy", "scipy") if not any((site / n).is_dir() for site in sites)]:
        packages = [environment.packages[n] for n in absent if n in environment.packages]
        if len(packages) == len(absent):
            repair = repairs.restore(environment, packages, [])
        else:
            repair = repairs.pip_install(environment, absent)
        message = f"CNTK cannot be imported without {' and '.join(absent)}"
        return Finding("fail", message, facts.fix_command, (repair,))
    return Finding("ok", f"{versions}; the {environment.device.upper()} build")
