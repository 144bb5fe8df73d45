"""geometries.py FOLDER: computes each case that test_engine.py put there, and its gradients."""

import json
import os
import sys

import cntk
import numpy


def convolution(case, x, w):
    options = {
        "strides": (x.shape[0],) + tuple(case["strides"]),
        "auto_padding": [False] + case["padded"],
        "dilation": (1,) + tuple(case["dilation"]),
    }
    if case["kind"] == "transposed":
        return cntk.convolution_transpose(w, x, **dict(options, strides=case["strides"]))
    return cntk.convolution(w, x, groups=case["groups"], **options)


def pooling(case, x, _):
    kind = cntk.MAX_POOLING if case["kind"] == "max" else cntk.AVG_POOLING
    window, strides, padded = tuple(case["kernel"]), tuple(case["strides"]), case["padded"]
    return cntk.pooling(x, kind, window, strides, [False] + padded, False, case["counts_padding"])


def batch_norm(case, x, w):
    def constant(shape):
        return cntk.constant(0, shape, x.dtype)

    bias = cntk.parameter(w.shape, 0.5, x.dtype)
    statistics = constant(w.shape), constant(w.shape), len(w.shape) == 1
    return cntk.batch_normalization(x, w, bias, *statistics, running_count=constant(()))


def compute(case, arrays):
    """One network serves each of the case's batches, whose sizes differ."""
    first = arrays["x0"]
    free = (cntk.FreeDimension,) * (first.ndim - 2)
    shape = first.shape[1:2] + free if case["is_free"] else first.shape[1:]
    x = cntk.input_variable(shape, first.dtype.type, needs_gradient=True)
    w = cntk.parameter(init=arrays["w"], dtype=first.dtype.type)
    build = {"max": pooling, "average": pooling, "batch_norm": batch_norm}
    y = build.get(case["kind"], convolution)(case, x, w)
    if case["is_used_twice"]:  # then the gradients are added up
        y = y + build.get(case["kind"], convolution)(case, x, w)
    found = {}
    for n in "01":
        state, values = y.forward({x: arrays["x" + n]}, y.outputs, set(y.outputs))
        wanted = [x] + [w] * (case["kind"] not in ("max", "average"))
        gradients = y.backward(state, {y.output: arrays["dy" + n]}, set(wanted))
        found["y" + n] = values[y.output]
        found.update({name + n: gradients[each] for name, each in zip(("dx", "dw"), wanted)})
    return found


os.chdir(sys.argv[1])
with open("cases.json") as stream:
    cases = json.load(stream)
errors = {}
for seed, case in enumerate(cases):
    try:
        numpy.savez("%d.out.npz" % seed, **compute(case, numpy.load("%d.npz" % seed)))
    except (RuntimeError, ValueError) as error:
        errors[seed] = str(error).split("[CALL STACK]")[0]
with open("/proc/self/maps") as maps:
    print("\n" + json.dumps({"errors": errors, "has_onednn": "dnnl.so" in maps.read()}))
