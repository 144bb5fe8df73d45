"""Every library that CNTK and its plug-ins need can be found."""

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Status, list_briefly

AFTER = ["libraries.loaded"]
NEEDS = ["imported"]
# What a DLL belongs to, and the id under which winget installs that.
VC_2013 = ("the VC++ 2013 runtime", "Microsoft.VCRedist.2013.x64")
VC_14 = ("the VC++ 14 runtime", "Microsoft.VCRedist.2015+.x64")
SUPPLIERS = {
    "msvcr120.dll": VC_2013,
    "msmpi.dll": ("MS-MPI", "Microsoft.msmpi"),
    **dict.fromkeys(("vcruntime140.dll", "msvcp140.dll", "vcomp140.dll", "concrt140.dll"), VC_14),
}


def check(facts: Facts) -> Finding:
    linker = facts.linker
    if not linker.missing:
        return Finding("ok", f"{len(linker.loaded)} libraries found, the plug-ins' too")
    lines = [
        f"{name}, for {list_briefly(users, 2)}" for name, users in sorted(linker.missing.items())
    ]
    effect = "a plug-in fails when first used" if "version" in facts.answers else "the import fails"
    message = "\n  ".join([f"these cannot be found, so {effect}:", *lines])
    return repairs.with_our_stack(facts, "fail", message)


def _faults(facts: Facts) -> dict[str, str]:
    """Lists the causes alone, and not the DLLs that fail for want of another."""
    loader, refused = facts.loader, facts.refused_dlls
    faults = dict.fromkeys(loader.missing, "cannot be found")
    for name, why in refused.items():
        if (refused.keys() | loader.missing.keys()).isdisjoint(loader.found[name].needed):
            faults[name] = f"does not load from {loader.found[name].path.parent} ({why})"
    faults.pop("nvml.dll", None)  # the driver's, and not called without one
    return faults


def check_on_windows(facts: Facts) -> Finding:
    faults = _faults(facts)
    if not faults:
        return Finding("ok", f"{len(facts.loader.found)} DLLs load, the delayed ones too")
    lines = []
    for name, fault in sorted(faults.items()):
        owner = f", of {SUPPLIERS[name][0]}," if name in SUPPLIERS else ""
        lines.append(
            f"{name}{owner} {fault}; needed by {list_briefly(facts.loader.users(name), 2)}"
        )
    only_mpi = faults.keys() == {"msmpi.dll"}
    status: Status = "warn" if only_mpi else "fail"
    effect = "distributed training crashes" if only_mpi else "CNTK fails when it first needs one"
    message = "\n  ".join([f"DLLs are lacking, so {effect}:", *lines])
    if not faults.keys() <= SUPPLIERS.keys():
        return repairs.with_our_stack(facts, status, message)
    wanted = sorted({SUPPLIERS[name][1] for name in faults})
    install = Finding(status, message, " & ".join(f"winget install {each}" for each in wanted))
    ours = repairs.with_our_stack(facts, status, message)  # which brings them all
    return ours if ours.repairs else install
