"""Each kind of work that reaches a GPU's libraries, as a function of the device to do it on.

Each returns arrays, which must be the same on the GPU and on the CPU. What only a GPU can run is
written out for the CPU in plainer layers.
"""

from functools import partial

import cntk
import library_calls  # type: ignore[import-not-found]
import numpy
import plain_rnn  # type: ignore[import-not-found]
from scipy import sparse

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Tuple

    Work = Callable[[Any], List[Any]]


def numbers(seed, *shape):
    # type: (int, int) -> Any
    return numpy.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def weights(device, seed, shape, dtype="float32"):
    # type: (Any, int, Tuple[int, ...], str) -> Any
    values = numbers(seed, *shape).astype(dtype)
    return cntk.parameter(init=values, dtype=values.dtype.type, device=device)


def both_ways(model, data, device, rounds=1):
    # type: (Any, Any, Any, int) -> List[Any]
    """Returns the outputs, and the gradients of the input and of each parameter."""
    (x,) = model.arguments
    wanted = [x] * x.needs_gradient + sorted(model.parameters, key=lambda each: each.shape)
    for _ in range(rounds):
        state, outputs = model.forward({x: data}, model.outputs, set(model.outputs), device)
        found = outputs[model.output]
        roots = [numbers(1, *numpy.shape(one)).astype(model.dtype) for one in found]
        roots = roots if isinstance(found, list) else numpy.array(roots)
        gradients = model.backward(state, {model.output: roots}, set(wanted))
    parts = [found] + [gradients[each] for each in wanted]
    return [numpy.concatenate([numpy.ravel(one) for one in part]) for part in parts]


def computed_in(dtype, device):
    # type: (str, Any) -> str
    """The CPU has no float16."""
    return "float32" if dtype == "float16" and device == cntk.cpu() else dtype


def product(rows, inner, columns, dtype, device):
    # type: (int, int, int, str, Any) -> List[Any]
    dtype = computed_in(dtype, device)
    x = cntk.input_variable(inner, numpy.dtype(dtype).type, needs_gradient=True)
    model = cntk.times(x, weights(device, 2, (inner, columns), dtype))
    return both_ways(model, numbers(3, rows, inner).astype(dtype), device)


def elementwise(dtype, device):
    # type: (str, Any) -> List[Any]
    dtype = computed_in(dtype, device)
    x = cntk.input_variable((6, 70), numpy.dtype(dtype).type, needs_gradient=True)
    mixed = cntk.tanh(x) * cntk.exp(x) + cntk.log(cntk.sigmoid(x)) + cntk.sin(x)
    model = cntk.softmax(mixed, axis=1) + cntk.reduce_max(x, axis=0) + cntk.reduce_mean(mixed)
    return both_ways(model, numbers(3, 5, 6, 70).astype(dtype), device)


def convolution(size, stride, channels, dtype, device):
    # type: (int, int, int, str, Any) -> List[Any]
    """CNTK takes a safe algorithm at first, and tries cuDNN's others in the next round."""
    dtype = computed_in(dtype, device)
    x = cntk.input_variable((channels, 12, 12), numpy.dtype(dtype).type, needs_gradient=True)
    kernels = weights(device, 2, (32, channels, size, size), dtype)
    model = cntk.convolution(kernels, x, (channels, stride, stride), [True], [False, True, True])
    return both_ways(model, numbers(3, 8, channels, 12, 12).astype(dtype), device, rounds=3)


def unusual_convolution(shape, kernel, groups, device):
    # type: (Tuple[int, ...], Tuple[int, ...], int, Any) -> List[Any]
    """Groups are written out for the CPU."""
    x, width = cntk.input_variable(shape, needs_gradient=True), shape[0] // groups
    kernels, padding = weights(device, 2, (4, width) + kernel), [False] + [True] * len(kernel)
    if groups == 2 and device == cntk.cpu():
        halves = [(kernels[:2], x[:width]), (kernels[2:], x[width:])]
        model = cntk.splice(*[cntk.convolution(*h, auto_padding=padding) for h in halves], axis=0)
    else:
        model = cntk.convolution(kernels, x, auto_padding=padding, groups=groups)
    return both_ways(model, numbers(3, 3, *shape), device, rounds=3)


def large_tensors(samples, dtype, device):
    # type: (int, str, Any) -> List[Any]
    """Each block gets its full 1,024 threads, on a card of up to 170 multiprocessors."""
    x = cntk.input_variable((256, 2, 680), numpy.dtype(dtype).type)
    model = x * weights(device, 2, (256, 1, 680), dtype)
    return both_ways(model, numbers(3, samples, *x.shape).astype(dtype), device)


def largest(device):
    # type: (Any) -> List[Any]
    x = cntk.input_variable(300)
    model = cntk.top_k(x, 5)
    found = model.eval({x: numbers(3, 4, 300)}, device=device)
    return [found[output] for output in model.outputs]


def pooling(kind, device):
    # type: (int, Any) -> List[Any]
    x = cntk.input_variable((4, 11, 11), needs_gradient=True)
    return both_ways(cntk.pooling(x, kind, (3, 3), (2, 2)), numbers(3, 4, 4, 11, 11), device)


def batch_normalisation(with_cudnn, samples, size, device):
    # type: (bool, int, int, Any) -> List[Any]
    """A backward pass makes it train: it then takes the batch's own mean and variance."""
    x = cntk.input_variable((4, size, size), needs_gradient=True)
    both = weights(device, 2, (2, 4))
    scale, bias = (cntk.reshape(both[row], 4) for row in (0, 1))
    if device == cntk.cpu():
        axes = [cntk.Axis.default_batch_axis(), 1, 2]
        centred = x - cntk.reduce_mean(x, axes)
        standard = centred / cntk.sqrt(cntk.reduce_mean(centred * centred, axes) + 1e-4)
        model = standard * cntk.reshape(scale, (4, 1, 1)) + cntk.reshape(bias, (4, 1, 1))
    else:
        mean, variance, count = (cntk.constant(0, shape, device=device) for shape in (4, 4, ()))
        options = {"running_count": count, "epsilon": 1e-4, "use_cudnn_engine": with_cudnn}
        model = cntk.batch_normalization(x, scale, bias, mean, variance, True, **options)
    return both_ways(model, numbers(3, samples, *x.shape), device)


def normalising_by_known_statistics(with_cudnn, device):
    # type: (bool, Any) -> List[Any]
    data, (scale, bias, mean, variance) = numbers(3, 5, 4, 6, 6), numbers(2, 4, 4, 1, 1) + 2
    if device == cntk.cpu():
        return [(data - mean) / numpy.sqrt(variance + 1e-4) * scale + bias]
    x = cntk.input_variable((4, 6, 6))
    known = [cntk.constant(each.ravel(), device=device) for each in (scale, bias, mean, variance)]
    count = cntk.constant(9, (), device=device)
    options = {"running_count": count, "epsilon": 1e-4, "use_cudnn_engine": with_cudnn}
    model = cntk.batch_normalization(x, *known, spatial=True, **options)
    return [model.eval({x: data}, device=device)]


def recurrent(cell, device):
    # type: (str, Any) -> List[Any]
    """Two layers in both directions, on sequences of several lengths."""
    x = cntk.sequence.input_variable(5, needs_gradient=True)
    packed = weights(device, 2, plain_rnn.shape_of_weights(cell, 5, 8))
    if device == cntk.cpu():
        model = plain_rnn.network(x, packed * 0.3, cell, 8)
    else:
        model = cntk.optimized_rnnstack(x, packed * 0.3, 8, 2, True, cell)
    return both_ways(model, [numbers(length, length, 5) for length in (4, 1, 6)], device)


def trained(model, loss, learner, batch, device):
    # type: (Any, Any, Any, Dict[Any, Any], Any) -> List[Any]
    """Returns how far three steps have moved the model's one parameter."""
    (parameter,), trainer = model.parameters, cntk.Trainer(model, (loss, None), [learner])
    start = parameter.value
    for _ in range(3):
        trainer.train_minibatch(batch, device=device)
    return [parameter.value - start]


def sparse_input(device):
    # type: (Any) -> List[Any]
    x = cntk.sequence.input_variable(50, is_sparse=True)
    model = cntk.times(x, weights(device, 2, (50, 6)))
    data = [sparse.csr_matrix(numpy.maximum(numbers(n, n, 50), 0.8) - 0.8) for n in (3, 5)]
    learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.1))
    loss = cntk.reduce_sum(model * model)
    return [model.eval({x: data}, device=device)[1]] + trained(
        model, loss, learner, {x: data}, device
    )


def sparse_factor(device):
    # type: (Any) -> List[Any]
    """With the sparse matrix on this side, CNTK asks cuSPARSE."""
    data, table = numbers(3, 4, 6), numpy.maximum(numbers(2, 6, 50), 0.8) - 0.8
    if device == cntk.cpu():
        return [data.dot(table)]
    x, stored = cntk.input_variable(6), cntk.NDArrayView.from_csr(sparse.csr_matrix(table), device)
    model = cntk.times(x, cntk.cntk_py.Constant(stored, ""))
    return [model.eval({x: data}, device=device)]


def called_directly(calls, arguments, device):
    # type: (Any, Tuple[str, ...], Any) -> List[Any]
    """For the CPU it gives the right answers, which are worked out beside the calls."""
    pairs = calls(*arguments)
    return [numpy.asarray(right if device == cntk.cpu() else found) for found, right in pairs]


def learning(name, options, device):
    # type: (str, List[Any], Any) -> List[Any]
    x = cntk.input_variable(20)
    model = cntk.times(x, weights(device, 2, (20, 6)))
    limits = {"l2_regularization_weight": 0.01, "gradient_clipping_threshold_per_sample": 1}
    rate = cntk.learning_parameter_schedule(0.1)
    learner = getattr(cntk, name)(model.parameters, rate, *options, **limits)
    return trained(model, cntk.reduce_sum(model * model), learner, {x: numbers(3, 16, 20)}, device)


def random_numbers(dtype, device):
    # type: (Any, Any) -> List[Any]
    """The two devices draw other numbers, so their moments are compared with the true ones."""
    if device == cntk.cpu():
        return [numpy.array([0.5, 1 / 3.0]), numpy.array([0, 1]), numpy.array([1, 2])]
    x = cntk.input_variable(50000, dtype, needs_gradient=True)
    drawn = [
        cntk.random.uniform(50000, dtype, seed=1).eval(device=device),
        cntk.random.normal(50000, dtype, seed=1).eval(device=device),
        both_ways(cntk.dropout(x, 0.5, seed=1), numpy.ones((1, 50000), dtype), device)[0],
    ]
    return [numpy.array([each.mean(), (each * each).mean()]) for each in drawn]


MOMENTUM = [cntk.momentum_schedule(0.9)]
LEARNERS = {"sgd": [], "adagrad": [], "adadelta": [], "rmsprop": [0.9, 1.2, 0.7, 10, 0.1]}  # type: Dict[str, List[Any]]
LEARNERS.update(dict.fromkeys(["momentum_sgd", "nesterov", "adam", "fsadagrad"], MOMENTUM))
ROUGH = 0.03  # for float16 and random numbers

# Each with the difference that it may have, if not the usual one. The likeliest to fail are first.
WORK = [
    ("large product", partial(product, 256, 512, 384, "float32"), None),
    ("3x3 convolution", partial(convolution, 3, 1, 16, "float32"), None),
    ("cuDNN LSTM", partial(recurrent, "lstm"), None),
    ("batch-norm training", partial(batch_normalisation, False, 8, 6), None),
    ("cuDNN batch-norm training", partial(batch_normalisation, True, 8, 6), None),
    ("small product", partial(product, 1, 7, 3, "float32"), None),
    ("strided convolution", partial(convolution, 5, 2, 3, "float32"), None),
    ("1x1 convolution", partial(convolution, 1, 1, 32, "float32"), None),
    ("max pooling", partial(pooling, cntk.MAX_POOLING), None),
    ("average pooling", partial(pooling, cntk.AVG_POOLING), None),
    ("element-wise functions", partial(elementwise, "float32"), None),
    ("sparse input", sparse_input, None),
    ("sparse factor", sparse_factor, None),
    ("random numbers", partial(random_numbers, numpy.float32), ROUGH),
    ("float64 random numbers", partial(random_numbers, numpy.float64), ROUGH),
    ("grouped convolution", partial(unusual_convolution, (4, 7, 7), (3, 3), 2), None),
    ("3-d convolution", partial(unusual_convolution, (2, 5, 5, 5), (3, 3, 3), 1), None),
    ("batch-norm training on small maps", partial(batch_normalisation, False, 5, 2), None),
    ("batch-norm inference", partial(normalising_by_known_statistics, False), None),
    ("cuDNN batch-norm inference", partial(normalising_by_known_statistics, True), None),
    ("top_k", largest, None),
    ("cuDNN GRU", partial(recurrent, "gru"), None),
    ("cuDNN ReLU RNN", partial(recurrent, "rnnReLU"), None),
    ("cuDNN tanh RNN", partial(recurrent, "rnnTanh"), None),
]  # type: List[Tuple[str, Work, Any]]
WORK += [
    ("learner " + name, partial(learning, name, LEARNERS[name]), None) for name in sorted(LEARNERS)
]
for precision, allowed in (("float16", ROUGH), ("float64", 1e-9)):
    WORK += [
        (precision + " product", partial(product, 64, 128, 64, precision), allowed),
        (precision + " convolution", partial(convolution, 3, 1, 8, precision), allowed),
        (precision + " element-wise functions", partial(elementwise, precision), allowed),
    ]
WORK += [
    ("large tensors", partial(large_tensors, 1, "float32"), None),
    ("float64 large tensors", partial(large_tensors, 3, "float64"), 1e-9),
]


def all_work():
    # type: () -> List[Tuple[str, Work, Any]]
    if not library_calls.is_bridged():
        return WORK
    calls = [("float16 sum", library_calls.sum_of_halves, ())]  # type: List[Tuple[str, Any, Any]]
    calls.append(("uneven padding", library_calls.uneven_padding, ()))
    calls.append(("float16 cuBLAS functions", library_calls.dense, ("H", "float16")))
    for types in (("S", "float32"), ("D", "float64")):
        calls.append((types[1] + " cuBLAS functions", library_calls.dense, types))
        calls.append((types[1] + " cuSPARSE functions", library_calls.sparse_matrices, types))
    return WORK + [(name, partial(called_directly, f, types), None) for name, f, types in calls]
