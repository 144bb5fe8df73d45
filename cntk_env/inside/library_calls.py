"""Calls the bridge's functions that few networks reach, with CUDA 10's own arguments.

Each function gives pairs of what the card found and what numpy says is right.
"""

import ctypes
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy
import probe  # type: ignore[import-not-found]
from scipy import sparse

MYPY = False
if MYPY:
    from typing import Any, Iterator, List, Tuple

    Pairs = Iterator[Tuple[Any, Any]]

TO_CARD, TO_HOST = 1, 2
HALF, FLOAT = 2, 0  # as CUDA and cuDNN number their types
ROOM = 256  # numbers in each buffer


def _loaded(name):
    # type: (str) -> Any
    return ctypes.CDLL(probe.first_loaded(name) or "")


def is_bridged():
    # type: () -> bool
    return hasattr(_loaded("cublas"), "cntk_bridge_count_missing")


def _call(function, *arguments):
    # type: (Any, Any) -> None
    """An array is passed as its address on the host."""
    given = [c_void_p(x.ctypes.data) if isinstance(x, numpy.ndarray) else x for x in arguments]
    status = function(*given)
    if status:
        raise RuntimeError("{} failed with status {}".format(function.__name__, status))


class Library(object):
    """Passes its handle to each function. The check's process ends soon, so nothing is freed."""

    def __init__(self, name, create="Create"):
        # type: (str, str) -> None
        self._name, self._library, self._handle = name, _loaded(name), c_void_p()
        _call(self.function(create), byref(self._handle))

    def function(self, name):
        # type: (str) -> Any
        return getattr(self._library, self._name + name)

    def new(self, create):
        # type: (str) -> c_void_p
        made = c_void_p()
        _call(self.function(create), byref(made))
        return made

    def __call__(self, name, *arguments):
        # type: (str, Any) -> None
        _call(self.function(name), self._handle, *arguments)


class OnCard(object):
    """A matrix is stored column by column."""

    def __init__(self, values, dtype):
        # type: (Any, Any) -> None
        self._runtime, self._copy = _loaded("cudart"), numpy.zeros(ROOM, dtype)
        self._copy[: numpy.size(values)] = numpy.ravel(values, "F")
        self._as_parameter_, self._size = c_void_p(), c_size_t(self._copy.nbytes)
        _call(self._runtime.cudaMalloc, byref(self._as_parameter_), self._size)
        _call(self._runtime.cudaMemcpy, self, self._copy, self._size, TO_CARD)

    def read(self, *shape):
        # type: (int) -> Any
        _call(self._runtime.cudaMemcpy, self._copy, self, self._size, TO_HOST)
        return self._copy[: numpy.prod(shape)].reshape(shape, order="F").astype(float)

    def listed(self):
        # type: () -> OnCard
        """Gives a batch that has this one matrix."""
        return OnCard([self._as_parameter_.value], "uint64")


def _small_numbers(seed, *shape):
    # type: (int, int) -> Any
    """Their sums and products are exact, in float16 too. A third of them are 0."""
    return numpy.random.RandomState(seed).randint(0, 3, shape).astype(float)


def dense(letter, dtype):
    # type: (str, str) -> Pairs
    cublas, a, b = Library("cublas", "Create_v2"), _small_numbers(1, 4, 4), _small_numbers(2, 4, 4)
    x, y, result = OnCard(a, dtype), OnCard(b, dtype), OnCard([], dtype)
    two, zero, total = (numpy.array([value], dtype) for value in (2, 0, 0))
    factors = [two, x.listed(), 4, y.listed(), 4, zero, result.listed(), 4]
    cublas(letter + "gemmBatched", 0, 0, 4, 4, 4, *(factors + [1]))
    yield result.read(4, 4), 2 * a.dot(b)
    if dtype == "float16":
        two = two.astype("float32")
        cublas("DotEx", 16, x, HALF, 1, y, HALF, 1, total, HALF, FLOAT)
        cublas("ScalEx", 16, two, FLOAT, x, HALF, 1, FLOAT)
        cublas("AxpyEx", 16, two, FLOAT, x, HALF, 1, y, HALF, 1, FLOAT)
    else:
        place, size = numpy.zeros(1, "int32"), numpy.zeros(1, dtype)
        cublas("I" + letter.lower() + "amax_v2", 3, OnCard([1, -7, 2], dtype), 1, place)
        cublas(letter + "asum_v2", 3, OnCard([1, -7, 2], dtype), 1, size)
        yield numpy.append(place, size), numpy.array([2, 10])
        cublas(letter + "geam", 1, 0, 4, 4, two, x, 4, two, y, 4, result, 4)
        yield result.read(4, 4), 2 * (a.T + b)
        cublas(letter + "dot_v2", 16, x, 1, y, 1, total)
        cublas(letter + "scal_v2", 16, two, x, 1)
        cublas(letter + "axpy_v2", 16, two, x, 1, y, 1)
    yield total.astype(float), (a * b).sum()
    yield y.read(4, 4), 4 * a + b


def sum_of_halves():
    # type: () -> Pairs
    """cuBLAS has no such function, so CNTK asks cuDNN for it."""
    cudnn, absolute_sum, room = Library("cudnn"), 6, c_size_t()
    reduction = cudnn.new("CreateReduceTensorDescriptor")
    _call(cudnn.function("SetReduceTensorDescriptor"), reduction, absolute_sum, FLOAT, 0, 0, 0)
    many, one = (cudnn.new("CreateTensorDescriptor") for _ in range(2))
    for shape, count in ((many, 3), (one, 1)):
        sizes_and_steps = [1, 1, 1, count, count, count, count, 1]
        _call(cudnn.function("SetTensor4dDescriptorEx"), shape, HALF, *sizes_and_steps)
    cudnn("GetReductionWorkspaceSize", reduction, many, one, byref(room))
    workspace, result = c_void_p(), OnCard([], "float16")
    _call(_loaded("cudart").cudaMalloc, byref(workspace), room)
    terms = [numpy.ones(1, "f"), many, OnCard([1, -7, 2], "float16")]
    terms += [numpy.zeros(1, "f"), one, result]
    cudnn("ReduceTensor", reduction, None, c_size_t(0), workspace, room, *terms)
    yield result.read(1), 10


def uneven_padding():
    # type: () -> Pairs
    """Both sides are padded, and the result that is asked for lacks the last row and column."""
    cudnn, image, result = Library("cudnn"), _small_numbers(1, 3, 3), OnCard([], "float32")
    shape, kernel = cudnn.new("CreateTensorDescriptor"), cudnn.new("CreateFilterDescriptor")
    convolution, ones = cudnn.new("CreateConvolutionDescriptor"), numpy.ones(2, "int32")
    _call(cudnn.function("SetTensor4dDescriptorEx"), shape, FLOAT, 1, 1, 3, 3, 9, 9, 3, 1)
    sizes = numpy.array([1, 1, 2, 2], "int32")
    _call(cudnn.function("SetFilterNdDescriptor"), kernel, FLOAT, 0, 4, sizes)
    _call(cudnn.function("SetConvolutionNdDescriptor"), convolution, 2, ones, ones, ones, 1, FLOAT)
    terms = [
        numpy.ones(1, "f"),
        shape,
        OnCard(image, "float32"),
        kernel,
        OnCard([1] * 4, "float32"),
    ]
    terms += [convolution, 0, None, c_size_t(0), numpy.zeros(1, "f"), shape, result]
    cudnn("ConvolutionForward", *terms)
    padded = numpy.pad(image, (1, 0), "constant")
    yield result.read(3, 3), padded[1:, 1:] + padded[1:, :3] + padded[:3, 1:] + padded[:3, :3]


def _compressed(matrix, dtype):
    # type: (Any, str) -> List[OnCard]
    rows = sparse.csr_matrix(matrix)
    return [OnCard(rows.data, dtype), OnCard(rows.indptr, "int32"), OnCard(rows.indices, "int32")]


def _expanded(parts):
    # type: (List[OnCard]) -> Any
    """Wrong indices give a wrong matrix, and no error."""
    values, starts, indices = (part.read(ROOM) for part in parts)
    matrix = numpy.zeros((4, 4))
    for row in range(4):
        for at in range(ROOM)[int(starts[row]) : int(starts[row + 1])]:
            matrix[row, int(indices[at]) % 4] += values[at]
    return matrix


def sparse_matrices(letter, dtype):
    # type: (str, str) -> Pairs
    cusparse, a, b = Library("cusparse"), _small_numbers(1, 4, 4), _small_numbers(2, 4, 4)
    plain, count, counts = cusparse.new("CreateMatDescr"), c_int(), OnCard([], "int32")
    x, y, result = (_compressed(each, dtype) for each in (a, b, 0 * a))
    x_count, y_count = (int(numpy.count_nonzero(each)) for each in (a, b))
    full, two, total = OnCard([], dtype), numpy.array([2], dtype), numpy.zeros(1, dtype)

    cusparse(letter + "csr2dense", 4, 4, plain, x[0], x[1], x[2], full, 4)
    yield full.read(4, 4), a
    cusparse(letter + "nnz", 0, 4, 4, plain, full, 4, counts, byref(count))
    yield numpy.array(count.value), x_count
    cusparse(letter + "dense2csr", 4, 4, plain, full, 4, counts, *result)
    yield _expanded(result), a
    cusparse(letter + "csr2csc", 4, 4, y_count, *(y + [result[0], result[2], result[1], 1, 0]))
    yield _expanded(result), b.T
    cusparse(letter + "doti", 2, OnCard([2, 5], dtype), OnCard([1, 2], "int32"), full, total, 0)
    yield total, 2 * a[1, 0] + 5 * a[2, 0]
    factor = [OnCard(b, dtype), 4, two, full, 4]  # type: List[Any]
    cusparse(letter + "csrmm", 0, 4, 4, 4, x_count, two, plain, *(x + factor))
    yield full.read(4, 4), 2 * (a.dot(b) + a)

    patterns = [plain, x_count] + x[1:] + [plain, y_count] + y[1:]  # type: List[Any]
    patterns += [plain, result[1], byref(count)]
    first, second, last = [plain, x_count] + x, [plain, y_count] + y, [plain] + result  # type: Tuple[Any, Any, Any]
    cusparse("XcsrgeamNnz", 4, 4, *patterns)
    cusparse(letter + "csrgeam", 4, 4, *([two] + first + [two] + second + last))
    yield _expanded(result), 2 * (a + b)
    cusparse("XcsrgemmNnz", 0, 0, 4, 4, 4, *patterns)
    cusparse(letter + "csrgemm", 0, 0, 4, 4, 4, *(first + second + last))
    yield _expanded(result), a.dot(b)
