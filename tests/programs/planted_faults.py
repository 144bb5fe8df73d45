"""planted_faults.py INSIDE FUNCTION...: plants a fault in each of those library functions.

It runs the thorough check's first work that calls the function, and prints what was noticed.
"""

import ctypes
import json
import sys

import cntk

sys.path.insert(0, sys.argv[1])
import gpu_work
import thorough

machine = ctypes.CDLL("libcuda.so.1")
machine.software_gpu_calls.restype = ctypes.c_char_p
assert cntk.try_set_default_device(cntk.gpu(0))


def passes(work):
    report = thorough.compare(cntk.gpu(0), float("inf"), [work])
    limit = work[2] or 1e-3
    return not report["errors"] and all(off <= limit for off in report["differences"].values())


first_callers, noticed = {}, {}
for work in gpu_work.all_work():
    if "large tensors" not in work[0]:  # they take long, and call no library
        assert passes(work), work[0]
        for fault in machine.software_gpu_calls().decode().split():
            first_callers.setdefault(fault, work)
for fault, work in sorted(first_callers.items()):
    if fault.partition(":")[2] in sys.argv[2:]:
        machine.software_gpu_plant(fault.encode())
        noticed[fault] = not passes(work)
print("\n" + json.dumps(noticed))
