"""run.py cpu|gpu SAMPLES [WORD...]: checks the rows with those words, or all. Prints the failures.

Each row has a child process, so that a crash is a failure like any other. Windows cannot fork, and
there a crash ends the run, after the row's name.
"""

import json
import os
import signal
import sys
import traceback
import warnings
import zlib

import checks
import cntk
import numpy
import options
from rows import ROWS, Case, load_all


def attempt(name, samples):
    """A row that gives no case has checked what it needs by itself."""
    for seed in range(samples):
        for check in checks.ALL[: 1 if hasattr(ROWS[name], "is_long") else None]:
            label = "%s, seed %d" % (check.__name__, seed)
            random = numpy.random.RandomState(zlib.crc32((name + label).encode()) & 0xFFFFFFFF)
            yield label
            case = ROWS[name](random)
            if isinstance(case, Case):
                check(case, random)


def last_line_of_the_error():
    return repr(traceback.format_exc().split("[CALL STACK]")[0].strip().splitlines()[-1][:400])


def failure_in_this_process(name, device, samples):
    label = ""
    try:
        for label in attempt(name, samples):
            os.write(2, ("%s, %s\n" % (name, label)).encode())
    except Exception:
        return label + ": " + last_line_of_the_error()
    return None


def failure_in_a_child(name, device, samples):
    source, sink = os.pipe()
    if not os.fork():
        try:
            assert cntk.try_set_default_device(cntk.gpu(0) if device == "gpu" else cntk.cpu())
            for label in attempt(name, samples):
                signal.alarm(600 if device == "gpu" else 60)
                os.write(sink, ("\n" + label).encode())
        except BaseException:
            os.write(sink, (": " + last_line_of_the_error()).encode())
            os._exit(1)
        os._exit(0)
    os.close(sink)
    with os.fdopen(source) as stream:
        last = stream.read().rpartition("\n")[2]
    status = os.wait()[1]
    return status and last + (": killed by signal %d" % (status & 127)) * bool(status & 127)


def main(device, samples, *words):
    warnings.simplefilter("ignore")
    options.note_them()
    load_all()
    names = [name for name in sorted(ROWS) if not words or any(word in name for word in words)]
    failure_of = failure_in_a_child if hasattr(os, "fork") else failure_in_this_process
    failures = {name: failure_of(name, device, int(samples)) for name in names}
    report = {"rows": len(names), "failures": {name: why for name, why in failures.items() if why}}
    print("\n" + json.dumps(report))


main(*sys.argv[1:])
