"""Faults of CNTK's that show only in special circumstances. docs/differences.md lists them."""

import copy
import ctypes
import gc
import os

import cntk
import numpy
from checks import require_close
from cntk import layers
from rows import pick, row


def numbers(random, *shape):
    return random.standard_normal(shape).astype("float32")


def refusal(action):
    try:
        action()
    except ValueError as error:
        return str(error)
    raise AssertionError("it was not refused")


@row("batch_normalization")
def after_a_single_sample(random):
    x = cntk.input_variable(3)
    y = layers.BatchNormalization()(x)
    trainer = cntk.Trainer(y, (cntk.reduce_sum(y * y), None), [cntk.sgd(y.parameters, 0.01)])
    for count in (4, 1, 4):
        trainer.train_minibatch({x: numbers(random, count, 3)})
    assert numpy.isfinite(y.eval(numbers(random, 2, 3))).all()


@row("layers.LayerNormalization")
def of_equal_numbers(random):
    x, factors = cntk.input_variable(4, needs_gradient=True), numbers(random, 4)
    gradient = (layers.LayerNormalization(epsilon=0.5)(x) * factors).grad(
        {x: numpy.ones((1, 4), "f")}, [x]
    )
    require_close("the gradient", gradient, (factors - factors.mean()) / 0.5, 1e-5)


@row("gather")
def outside_the_table(random):
    index = pick(random, 4, -1, 1e6, numpy.nan)
    y = cntk.gather(cntk.constant(numbers(random, 4, 2)), cntk.input_variable(1))
    message = refusal(lambda: y.eval(numpy.array([[index]], "f")))
    assert y.root_function.uid in message and "index %.9g" % index in message, message


@row("pooling")
def of_a_window_outside_the_image(random):
    y = cntk.pooling(
        cntk.input_variable((1, 6, 6)), cntk.MAX_POOLING, (2, 2), (3, 3), ceil_out_dim=True
    )
    assert y.root_function.uid + ": the last window starts at 6" in refusal(
        lambda: y.eval(numbers(random, 1, 1, 6, 6))
    )


@row("relu")
def of_minus_infinity(random):
    assert cntk.relu(cntk.input_variable(2)).eval(numpy.array([[-numpy.inf, 1]], "f")).tolist() == [
        [0, 1]
    ]


@row("sgd")
def with_a_parameter_outside_the_loss(random):
    x = cntk.input_variable(3)
    used, idle = layers.Dense(1)(x), layers.Dense(1)(x)
    both, before = cntk.combine(used, idle), idle.W.value
    trainer = cntk.Trainer(both, (used * used, None), [cntk.sgd(both.parameters, 0.1)])
    for _ in range(2):
        trainer.train_minibatch({x: numbers(random, 2, 3)})
    require_close("the idle weights", idle.W.value, before, 0)


@row("Function")
def attributes_of_a_reduction(random):
    axis = pick(random, None, cntk.Axis.all_axes(), 0)
    assert (
        cntk.reduce_max(cntk.input_variable(3), axis).root_function.attributes["reductionOpName"]
        == "Max"
    )


@row("Function")
def a_deep_copy_has_its_own_weights(random):
    model, data = layers.Dense(2)(cntk.input_variable(3)), numbers(random, 2, 3)
    before, deep, shallow = model.eval(data), copy.deepcopy(model), copy.copy(model)
    model.W.value = model.W.value * 0
    require_close("the deep copy", deep.eval(data), before, 0)
    require_close("the shallow copy", shallow.eval(data), before * 0, 0)


def megabytes_in_use():
    gc.collect()
    if os.name == "nt":
        counters = (ctypes.c_size_t * 9)(72)  # the third is the working set
        this_process = ctypes.c_void_p(-1)
        assert ctypes.windll.psapi.GetProcessMemoryInfo(this_process, counters, 72)
        return counters[2] / 1e6
    with open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[1]) * 4096 / 1e6


def with_functions_for_variables(x, weights):
    """Passes a function wherever CNTK's Python takes one for a variable."""
    inner, hole = cntk.times(x, weights), cntk.placeholder()
    y = layers.Sequential([layers.identity, cntk.sin])(inner)
    y = (hole + y).replace_placeholders({hole: inner}) + (
        cntk.placeholder() + 1
    ).replace_placeholder(inner)
    y = cntk.sum(cntk.combine([y, inner]).outputs[0], inner).clone("share", {inner: inner * 2})
    small = cntk.splice(*[cntk.reduce_sum(y)] * 2)
    assert list(small.forward({x: [[1]]}, [small], {small})[1]) == [small]


@row("Function")
def a_dropped_model_is_freed(random, done=[]):  # noqa: B006  (once is enough)
    sizes = []
    while len(sizes) < 8 and not done:
        weights = cntk.parameter((1, 10**7), 1)
        assert weights.value[0, 0] == 1
        with_functions_for_variables(cntk.input_variable(1), weights)
        del weights
        sizes.append(megabytes_in_use())
    done.append(sizes)
    assert done[0][-1] - done[0][2] < 40, sizes


@row("cross_entropy_with_softmax")
def of_several_rows_with_sparse_labels(random):
    scores, words = numbers(random, 1, 3, 4), random.randint(4, size=3)
    x, labels = cntk.input_variable((3, 4)), cntk.input_variable((3, 4), is_sparse=True)
    data = {x: scores, labels: cntk.Value.one_hot([words.tolist()], (3, 4))}
    right = numpy.log(numpy.exp(scores[0]).sum(1)) - scores[0, range(3), words]
    found = cntk.cross_entropy_with_softmax(x, labels).eval(data)
    require_close("the loss", found.ravel(), right, 1e-5)


@row("unpooling")
def of_windows_that_share_their_maximum(random):
    """Only the last of them leaves its value there, and so only that has a gradient."""
    image, factors = random.permutation(6).astype("f").reshape(1, 1, 6), numbers(random, 1, 1, 6)
    values = cntk.input_variable((1, 1, 4), needs_gradient=True)
    known = cntk.input_variable(image.shape)
    y = cntk.unpooling(values, known, cntk.MAX_UNPOOLING, (1, 3)) * factors
    found = y.grad({values: numbers(random, 1, 1, 1, 4), known: image[None]}, [values])
    places = [start + image[0, 0, start : start + 3].argmax() for start in range(4)]
    stays = [place not in places[number + 1 :] for number, place in enumerate(places)]
    require_close("the gradient", found.ravel(), factors[0, 0, places] * stays, 1e-6)


@row("top_k")
def among_equal_numbers(random):
    values, k = random.randint(0, 3, (4, 9)).astype("float32"), pick(random, 2, 3, 5, 9)
    y = cntk.top_k(cntk.input_variable(9), k)
    first = numpy.argsort(-values, kind="mergesort")[:, :k]
    require_close("the places", y.eval(values)[y.outputs[1]], first, 0)
