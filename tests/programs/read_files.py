"""read_files.py FOLDER: prints what the readers make of each case in it, or null where they refuse.

A case is a folder, whose case.json says how its files are to be read. Each is read in a child,
since Microsoft's readers can crash.
"""

import json
import os
import signal
import sys
import warnings

import cntk
import numpy
from cntk import io


def reader(number, file):
    if file["kind"] == "map":
        image = io.StreamDef("image", transforms=[io.transforms.scale(1, 1, 3)])
        return io.ImageDeserializer(file["name"], {"x": image, "y": io.StreamDef("label", 3)})
    streams = {
        "%s%d" % (name, number): io.StreamDef(name, size, is_sparse, defines_mb_size=is_main)
        for name, size, is_sparse, is_main in file["streams"]
    }
    return io.CTFDeserializer(file["name"], streams)


def read(case):
    readers = [reader(*pair) for pair in enumerate(case["files"])]
    source = io.MinibatchSource(readers, randomize=False, max_sweeps=1, trace_level=0)
    found = []
    for batch in iter(lambda: source.next_minibatch(1), {}):
        row = {stream.m_name: data.asarray() for stream, data in batch.items()}
        found.append({name: numpy.ravel(values).tolist() for name, values in row.items()})
    return found


def in_a_child(folder):
    source, sink = os.pipe()
    if not os.fork():
        try:
            os.chdir(folder)
            signal.alarm(60)
            with open("case.json") as case:
                os.write(sink, json.dumps(read(json.load(case))).encode())
        finally:
            os._exit(0)
    os.close(sink)
    with os.fdopen(source) as stream:
        answer = stream.read()
    return "crashed" if os.wait()[1] else json.loads(answer or "null")


warnings.simplefilter("ignore")
os.chdir(sys.argv[1])
results = {name: in_a_child(name) for name in sorted(os.listdir("."))}
print("\n" + json.dumps({"is_guarded": hasattr(cntk, "_guards"), "results": results}))
