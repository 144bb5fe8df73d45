"""Calls each function of cuSPARSE 10 that CNTK imports, and lists those that scipy refutes."""

import ctypes
import json
import sys
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy
from scipy import sparse

runtime, library = (
    ctypes.CDLL(sys.prefix + "/lib/cntk/deps/lib%s.so.10.0" % name)
    for name in ("cudart", "cusparse")
)
handle, plain, wrong = c_void_p(), c_void_p(), []
assert library.cusparseCreate(byref(handle)) == library.cusparseCreateMatDescr(byref(plain)) == 0


def call(name, *arguments):
    given = [c_void_p(x.ctypes.data) if isinstance(x, numpy.ndarray) else x for x in arguments]
    assert getattr(library, "cusparse" + name)(handle, *given) == 0, name


def on_card(values, dtype):
    """The simulated card's memory can be read and written in place."""
    values, place = numpy.asarray(values, dtype), c_void_p()
    runtime.cudaMalloc(byref(place), c_size_t(4096))
    copy = numpy.frombuffer((ctypes.c_char * 4096).from_address(place.value), dtype)
    copy[: values.size] = values.ravel("F")
    return copy


def parts(matrix, dtype):
    return [on_card(matrix.data, dtype), on_card(matrix.indptr, "i"), on_card(matrix.indices, "i")]


def expect(name, found, right):
    right = right.toarray() if sparse.issparse(right) else numpy.asarray(right)
    if isinstance(found, list):
        values, starts, indices = found
        found = sparse.csr_matrix(
            (values[:99], indices[:99], starts[: len(right) + 1]), right.shape
        ).toarray()
    else:
        found = found[: right.size].reshape(right.shape, order="F")
    if not numpy.allclose(found, right, atol=1e-5):
        wrong.append(name)


def conversions(x, dtype, a):
    dense, result, count = on_card([], dtype), parts(a * 0, dtype), c_int()
    values, starts, indices = parts(a, dtype)
    call(x + "csr2dense", 3, 7, plain, values, starts[2:], indices, dense, 3)  # a slice
    expect(x + "csr2dense", dense, a[2:])
    call(x + "csc2dense", 7, 5, plain, values, indices, starts, dense, 7)
    expect(x + "csc2dense", dense, a.T)
    counts = on_card([], "i")
    call(x + "nnz", 0, 7, 5, plain, dense, 7, counts, byref(count))
    expect(x + "nnz", numpy.array([count.value]), [a.nnz])
    call(x + "dense2csr", 7, 5, plain, dense, 7, counts, *result)
    expect(x + "dense2csr", result, a.T)
    call(x + "dense2csc", 7, 5, plain, dense, 7, counts, result[0], result[2], result[1])
    expect(x + "dense2csc", result, a)
    allocated = a.nnz + 9
    call(
        x + "csr2csc",
        5,
        7,
        allocated,
        values,
        starts,
        indices,
        result[0],
        result[2],
        result[1],
        1,
        0,
    )
    expect(x + "csr2csc", result, a.T)


def arithmetic(x, dtype, a, b):
    two, three, count = numpy.array([2], dtype), numpy.array([3], dtype), c_int()
    left, right, result = parts(a, dtype), parts(b, dtype), parts(a * 0, dtype)
    for turn, matrix in enumerate([a, a.T]):
        rows, inner = matrix.shape
        factor, sums = numpy.arange(inner * 2).reshape(inner, 2), on_card([1] * 14, dtype)
        dense = on_card(factor, dtype), inner, three, sums, rows
        call(x + "csrmm", turn, 5, 2, 7, a.nnz, two, plain, *(left + list(dense)))
        expect(x + "csrmm", sums, 2 * matrix.dot(factor) + 3)

    patterns = [plain, a.nnz] + left[1:] + [plain, b.nnz] + right[1:]
    for sizes, product in [([0, 1, 5, 5, 7], a * b.T), ([1, 0, 7, 7, 5], a.T * b)]:
        call("XcsrgemmNnz", *(sizes + patterns + [plain, result[1], byref(count)]))
        expect("XcsrgemmNnz", numpy.array([count.value]), [product.nnz])
        call(
            x + "csrgemm",
            *(sizes + [plain, a.nnz] + left + [plain, b.nnz] + right + [plain] + result),
        )
        expect(x + "csrgemm", result, product)
    call("XcsrgeamNnz", 5, 7, *(patterns + [plain, result[1], byref(count)]))
    expect("XcsrgeamNnz", numpy.array([count.value]), [(a + b).nnz])
    in_place = [two, plain, a.nnz] + left + [three, plain, b.nnz] + right + [plain] + right
    call(x + "csrgeam", 5, 7, *in_place)
    expect(x + "csrgeam", right, 2 * a + 3 * b)

    total, vector = numpy.zeros(1, dtype), on_card(range(9), dtype)
    call(x + "doti", 2, on_card([2, 5], dtype), on_card([1, 6], "i"), vector, total, 0)
    expect(x + "doti", total, [32])


for letter, kind in (("S", "f"), ("D", "d")):
    first, second = (sparse.random(5, 7, 0.4, "csr", random_state=seed) for seed in (1, 2))
    conversions(letter, kind, first)
    arithmetic(letter, kind, first, second)
print(json.dumps(wrong))
