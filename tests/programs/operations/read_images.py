"""read_images.py JOBS RESULTS: reads each job's images with its transforms, and saves them."""

import json
import sys

import cntk
import numpy
import options

options.note_them()


def read(job):
    transforms = [
        getattr(cntk.io.transforms, name)(
            **{k: tuple(v) if isinstance(v, list) else v for k, v in given.items()}
        )
        for name, given in job["transforms"]
    ]
    streams = {
        "x": cntk.io.StreamDef("image", transforms=transforms),
        "y": cntk.io.StreamDef("label", 9),
    }
    reader = getattr(cntk.io, job["reader"])(job["map"], streams)
    source = cntk.io.MinibatchSource(
        reader, max_sweeps=job["sweeps"], randomize=False, trace_level=0
    )
    batch = source.next_minibatch(10**4)
    y = cntk.input_variable(9, is_sparse=True)
    labels = cntk.times(y, numpy.arange(9, dtype="f")[:, None]).eval({y: batch[source["y"]]})
    return batch[source["x"]].asarray()[:, 0], numpy.ravel(labels).tolist()


arrays, reports = {}, []
with open(sys.argv[1]) as file:
    for number, job in enumerate(json.load(file)):
        try:
            arrays[str(number)], labels = read(job)
            reports.append({"labels": labels})
        except (RuntimeError, ValueError) as error:
            reports.append({"error": str(error)})
numpy.savez(sys.argv[2], **arrays)
print("\n" + json.dumps(reports))
