"""run_onnx.py [--batch N] FILE...: prints each one's best time in onnxruntime, for 50 steps."""

import argparse
import json
import os
import time

import numpy

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

STEPS, ROUNDS, WORDS = 50, 40, 100000


def main(paths: list[str], batch: int) -> None:
    options = onnxruntime.SessionOptions()
    # Or the threads of one session would keep the processors from the next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    runs = []
    for path in paths:
        session = onnxruntime.InferenceSession(path, options)
        (x,) = session.get_inputs()
        shape = [
            size if isinstance(size, int) else batch if size == "batch" else STEPS
            for size in x.shape
        ]
        numbers = numpy.random.default_rng(0).random(shape, "float32")
        takes_ids = x.type == "tensor(int64)"
        runs.append(
            (session, {x.name: (numbers * WORDS).astype("int64") if takes_ids else numbers})
        )
    best = [float("inf")] * len(runs)
    for _ in range(ROUNDS):
        for number, (session, inputs) in enumerate(runs):
            start = time.perf_counter()
            session.run(None, inputs)
            best[number] = min(best[number], time.perf_counter() - start)
    print(json.dumps(best))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--batch", type=int, default=1)
    main(**vars(parser.parse_args()))
