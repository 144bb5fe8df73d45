"""run_onnx.py FILE...: prints each one's best time in onnxruntime, for one item of 50 steps."""

import json
import os
import sys
import time

import numpy

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

STEPS, ROUNDS = 50, 40


def main(*paths: str) -> None:
    options = onnxruntime.SessionOptions()
    # Or the threads of one session would keep the processors from the next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    runs = []
    for path in paths:
        session = onnxruntime.InferenceSession(path, options)
        (x,) = session.get_inputs()
        shape = [
            size if isinstance(size, int) else 1 if size == "batch" else STEPS for size in x.shape
        ]
        runs.append((session, {x.name: numpy.random.default_rng(0).random(shape, "float32")}))
    best = [float("inf")] * len(runs)
    for _ in range(ROUNDS):
        for number, (session, inputs) in enumerate(runs):
            start = time.perf_counter()
            session.run(None, inputs)
            best[number] = min(best[number], time.perf_counter() - start)
    print(json.dumps(best))


if __name__ == "__main__":
    main(*sys.argv[1:])
