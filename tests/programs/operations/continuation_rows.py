"""Sequences in pieces, and side by side, against the same sequences whole and one at a time."""

import os

import cntk
import numpy
from checks import require_close
from cntk import layers, sequence
from mend_rows import refusal
from rows import SEQUENCE, Case, pick, row
from session_rows import new_folder


def echo(x, delay):
    """Each step is the input, plus half of the result that many steps earlier, or else of 3."""
    earlier = layers.ForwardDeclaration()
    result = x + sequence.past_value(
        earlier, cntk.constant(3, dtype=x.dtype), delay
    ) * cntk.constant(0.5, dtype=x.dtype)
    earlier.resolve_to(result)
    return result


def echoed(steps, delay):
    result = [numpy.full(steps.shape[1:], 3)] * delay
    for step in steps:
        result.append(step + result[-delay] / 2.0)
    return numpy.array(result[delay:])


@row("sequence.past_value", "layers.Recurrence")
def continued_in_later_calls(random):
    dtype, delay = pick(random, numpy.float32, numpy.float64), pick(random, 1, 1, 2, 3)
    x, so_far = sequence.input_variable(2, dtype), []
    network = echo(echo(x, delay), 1)
    if random.rand() < 0.5:
        network = network + sequence.future_value(x) * cntk.constant(0, dtype=dtype)
    for _ in range(5):
        count = random.randint(1, 5)
        starts = [place >= len(so_far) or random.rand() < 0.25 for place in range(count)]
        lengths = [random.randint(1 if is_new else delay, 7) for is_new in starts]
        pieces = [random.standard_normal((n, 2)).astype(dtype) for n in lengths]
        so_far = [
            new if starts[n] else numpy.concatenate([so_far[n], new])
            for n, new in enumerate(pieces)
        ]
        for found, whole in zip(network.eval(({x: pieces}, list(map(bool, starts)))), so_far):
            require_close("a piece", found, echoed(echoed(whole, delay), 1)[-len(found) :], 1e-5)


@row("sequence.past_value", "optimized_rnnstack")
def where_they_cannot_go_on(random):
    x, steps = sequence.input_variable(2), random.standard_normal((4, 2)).astype("f")

    def continued(network, *lengths):
        for number, each in enumerate(lengths):
            network.eval(({x: [steps[:n] for n in each]}, [number == 0] * len(each)))

    assert "had none in its place" in refusal(lambda: continued(echo(x, 1), [4], [4, 4]))
    assert "further than the last call" in refusal(lambda: continued(echo(x, 2), [4], [1], [4]))
    stack = cntk.optimized_rnnstack(x, cntk.parameter((-1, 2), cntk.glorot_uniform()), 2, 1)
    assert "cannot carry its state" in refusal(lambda: continued(stack, [4], [4]))


@row("io.MinibatchSource")
def truncated_with_tests_in_between(random):
    delay, length = pick(random, 1, 2), pick(random, 2, 3, 5)
    sequences = [random.randint(9, size=(n, 1)) for n in random.randint(1, 12, 7)]
    x, weight = sequence.input_variable(1), cntk.parameter(1, 0)
    loss = cntk.reduce_sum(echo(x, delay) * weight)
    trainer = cntk.Trainer(None, (loss, loss), [cntk.sgd([weight], 1, minibatch_size=1)])
    with new_folder() as folder:
        name = os.path.join(folder, "a.ctf")
        with open(name, "w") as file:
            file.writelines(
                "%d |x %d\n" % (n, step[0]) for n, x_ in enumerate(sequences) for step in x_
            )
        reader, size = (
            cntk.io.CTFDeserializer(name, {"x": cntk.io.StreamDef("x", 1)}),
            length * random.randint(1, 4),
        )
        source = cntk.io.MinibatchSource(reader, max_sweeps=1, truncation_length=length)
        while trainer.train_minibatch(source.next_minibatch(size, {x: source["x"]})):
            if random.rand() < 0.5:
                trainer.test_minibatch({x: [numpy.ones((n, 1), "f") for n in (4, 2)]})
            if random.rand() < 0.5:
                source.current_position = source.current_position
    require_close(
        "the weight", weight.value, -sum(echoed(each, delay).sum() for each in sequences), 1e-5
    )


@row("layers.SequentialConvolution")
def with_any_stride(random):
    stride, width, is_padded = (
        int(random.randint(1, 7)),
        pick(random, 1, 2, 3, 4),
        pick(random, True, True, False),
    )
    width, has_channels = width if is_padded else min(width, 2), pick(random, False, True)

    def reference(x, W):
        """CNTK centres the windows in a padded sequence."""
        first = (len(x) - 1) % stride // 2 - (width - 1) // 2 if is_padded else 0
        count = (len(x) - (1 if is_padded else width)) // stride + 1
        steps = numpy.pad(x.reshape(len(x), -1), [(9, 9), (0, 0)], "constant")
        starts = 9 + first + stride * numpy.arange(count)
        return [W.reshape(3, -1).dot(steps[at : at + width].T.ravel()) for at in starts]

    def build(x):
        options = {"pad": is_padded, "strides": (stride,), "reduction_rank": int(has_channels)}
        return cntk.reshape(
            layers.SequentialConvolution((width,), 3, bias=False, **options)(x), (3,)
        )

    return Case([(2,) if has_channels else ()], build, reference, SEQUENCE)


@row("layers.SequentialConvolution")
def of_too_short_a_sequence(random):
    x = sequence.input_variable(2)
    network = layers.SequentialConvolution((4,), 3, strides=(pick(random, 1, 3),))(x)
    batch = [numpy.ones((n, 2), "f") for n in (9, random.randint(1, 4))]
    assert "shorter than the kernel" in refusal(lambda: network.eval({x: batch}))


@row("forward_backward")
def with_no_path(random):
    x, y = sequence.input_variable(3), sequence.input_variable(3)

    def loss(labels, blank):
        network = cntk.forward_backward(cntk.labels_to_graph(y), x + 0, blank)
        frames = 2 * numpy.eye(3, dtype="f")[labels]
        return lambda: network.eval(
            {x: [random.standard_normal(frames.shape).astype("f")], y: [frames]}
        )

    assert "not one of its 3 classes" in refusal(loss([0, 1], int(random.randint(3, 99))))
    assert "among its labels" in refusal(loss([0, 2], 2))
    assert "need 4 steps" in refusal(loss([0, 1, 1], 2))
