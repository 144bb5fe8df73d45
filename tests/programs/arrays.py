"""arrays.py CASES: random arrays go into CNTK and come out equal. Case number N has the seed N."""

import json
import sys
import warnings

import cntk
import numpy
from scipy import sparse

# What a Value converts to its variable's type, and what an NDArrayView holds as it is.
CONVERTED = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
HELD = ["float16", "float32", "float64", "int8", "int16"]
LAYOUTS = {
    "C": lambda a: a,
    "Fortran": numpy.asfortranarray,
    "every other": lambda a: numpy.repeat(a, 2, -1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "permuted": lambda a: numpy.moveaxis(numpy.moveaxis(a, 0, -1).copy(), -1, 0),
    "broadcast": lambda a: numpy.broadcast_to(a[:1], a.shape),
    "inside another": lambda a: numpy.pad(a, 1, "constant")[(slice(1, -1),) * a.ndim],
}


def array(random, shape, dtype):
    values = random.randint(0, 100, shape) + random.rand(*shape)
    return LAYOUTS[random.choice(sorted(LAYOUTS))](values.astype(dtype))


def shape_of(random):
    return tuple(int(size) for size in random.randint(1, 6, random.randint(1, 5)))


def same(found, wanted, dtype):
    assert found.dtype == dtype, (found.dtype, dtype)
    assert found.shape == wanted.shape, (found.shape, wanted.shape)
    assert (found == wanted.astype(dtype)).all(), (found, wanted)


def view(random):
    data = array(random, shape_of(random), random.choice(HELD))
    made = cntk.NDArrayView.from_dense(data, cntk.cpu(), borrow=bool(random.randint(2)))
    assert made.shape == data.shape
    same(made.asarray(), data, data.dtype)


def parameter(random):
    shape, dtype = shape_of(random), numpy.dtype(random.choice(["float32", "float64"]))
    first, second = array(random, shape, dtype), array(random, shape, dtype)
    made = cntk.parameter(init=first, dtype=dtype.type)
    same(made.value, first, dtype)
    made.value = second
    same(made.value, second, dtype)


def batch(random):
    shape, dtype = shape_of(random), numpy.dtype(random.choice(["float32", "float64"]))
    given = random.choice([dtype.name, random.choice(CONVERTED)])
    data = array(random, (random.randint(1, 4),) + shape, given)
    x = cntk.input_variable(shape, dtype=dtype.type)
    same((x + 0).eval({x: data}), data, dtype)


def sequences(random):
    shape, dtype = shape_of(random), numpy.dtype(random.choice(["float32", "float64"]))
    lengths = random.randint(1, 6, random.randint(1, 5))
    given = random.choice([dtype.name, random.choice(CONVERTED)])
    data = [array(random, (length,) + shape, given) for length in lengths]
    x = cntk.sequence.input_variable(shape, dtype=dtype.type)
    found = (x + 0).eval({x: data})
    assert len(found) == len(data)
    for one, wanted in zip(found, data):
        same(one, wanted, dtype)
    if len(set(lengths)) > 1:
        mask = cntk.Value.create(x, data).mask
        assert (mask > 0).sum(axis=1).tolist() == lengths.tolist()


def sparse_sequences(random):
    width, dtype = int(random.randint(1, 40)), numpy.dtype(random.choice(["float32", "float64"]))
    dense = [array(random, (n, width), dtype) for n in random.randint(1, 6, random.randint(1, 5))]
    dense = [one * (random.rand(*one.shape) < 0.3) for one in dense]
    x = cntk.sequence.input_variable(width, dtype=dtype.type, is_sparse=True)
    data = [sparse.csr_matrix(one) for one in dense]
    for one, wanted in zip(cntk.times(x, numpy.eye(width, dtype=dtype)).eval({x: data}), dense):
        same(one, wanted, dtype)
    same(cntk.NDArrayView.from_csr(data[0]).asarray().toarray(), dense[0], dtype)


warnings.simplefilter("ignore")  # of the conversions' cost
kinds = [view, parameter, batch, sequences, sparse_sequences]
for seed in range(int(sys.argv[1])):
    sys.stderr.write("\rcase %d " % seed)
    kinds[seed % len(kinds)](numpy.random.RandomState(seed))
print(json.dumps({"numpy": numpy.__version__, "cases": seed + 1}))
