"""Under `cntk-env run --cpu`, a script that asks for a GPU gets the CPU."""

import os
import sys

from cntk import cntk_py

MYPY = False
if MYPY:
    from typing import Any

MOST_CARDS = 64  # a higher number is a mistake on any machine, and gets CNTK's own error
_told = []  # type: Any


def gpu(original, number):
    # type: (Any, int) -> Any
    if os.environ.get("CNTK_ENV_CPU") == "1":
        if not _told:
            _told.append(True)
            sys.stderr.write("cntk-env: the script asks for gpu(%s), and gets the CPU.\n" % number)
        return cntk_py.DeviceDescriptor.cpu_device()
    if number in range(MOST_CARDS) and len(cntk_py.DeviceDescriptor.all_devices()) == 1:
        raise ValueError(
            "gpu(%s): this CNTK has no GPU, and `cntk-env doctor` says why. To use the CPU "
            "without changing the script: cntk-env run --cpu -- python SCRIPT" % number
        )
    return original(number)
