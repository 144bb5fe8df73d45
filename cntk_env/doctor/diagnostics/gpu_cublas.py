"""The one cuBLAS patch with a known regression."""

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.system import host

AFTER = ["libraries.resolve"]
LINUX_ONLY = True
FAULTY, GOOD = "9.0.282", "9.0.234"


def check(facts: Facts) -> Finding:
    cublas = facts.linker.loaded.get("libcublas.so.9.0")
    if not cublas:
        return Finding("skip", "CUDA 9.0's cuBLAS is not in use")
    # Its functions tell only 9.0; the patch level is in the file name that NVIDIA gives it.
    path = cublas.path.resolve()
    if not path.name.endswith(FAULTY):
        return Finding("ok", str(path))
    good = path.with_name(path.name.replace(FAULTY, GOOD))
    return Finding(
        "warn",
        f"{path} is cuBLAS {FAULTY}, which has NVIDIA's regression in FP16 RNNs; {GOOD} has not",
        host.quote("ln", "-sf", good.name, cublas.path) if good.exists() else None,
    )
