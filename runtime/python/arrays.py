"""CNTK reads an array's memory as if it were aligned, in C's order and in our byte order.

It takes a sparse matrix's indices for 32-bit ones, and follows them unchecked.
"""

import _cntk_py
import cntk
import numpy
from scipy import sparse

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Tuple

MOST_INDICES = 2**31 - 1
new_view_unchecked = _cntk_py.new_NDArrayView


def is_plain(array):
    # type: (Any) -> bool
    flags = array.flags
    return bool(flags.c_contiguous and flags.aligned and array.dtype.isnative)


def plain(array, dtype=None):
    # type: (Any, Any) -> Any
    """Returns the array itself if CNTK can read it."""
    if numpy.ma.is_masked(array):
        raise ValueError("CNTK would read the values under this array's mask; use its filled()")
    if is_plain(array) and (dtype is None or array.dtype == dtype):
        return array
    return numpy.array(array, dtype or array.dtype.newbyteorder("="), order="C")


def plain_parts(values, starts, columns, width):
    # type: (Any, Any, Any, int) -> Tuple[Any, Any, Any]
    """Does the same for the three arrays of a CSR matrix."""
    count = int(starts[-1])
    if max(count, width) > MOST_INDICES:
        raise ValueError("CNTK takes at most %d sparse values, or columns" % MOST_INDICES)
    if starts[0] != 0 or count > min(len(values), len(columns)):
        raise ValueError("the sparse matrix's indptr does not fit its values")
    if len(columns) > count or len(values) > count:
        values, columns = values[:count], columns[:count]
    if count and not 0 <= columns.min() <= columns.max() < width:
        raise ValueError("the sparse matrix has an index outside its %d columns" % width)
    return plain(values), plain(starts, numpy.int32), plain(columns, numpy.int32)


def as_csr(data):
    # type: (Any) -> Any
    """CNTK knows only csr_matrix, and none of scipy's other sparse classes."""
    if sparse.issparse(data) and not isinstance(data, sparse.csr_matrix):
        return sparse.csr_matrix(data)
    return data


def new_view(original, *arguments):
    # type: (Any, Any) -> Any
    """The last argument asks CNTK to borrow the memory, which a copy of ours must not be."""
    if len(arguments) == 4 and isinstance(arguments[0], numpy.ndarray):
        place, made = 0, (plain(arguments[0]),)  # type: int, Tuple[Any, ...]
    elif len(arguments) == 7 and isinstance(arguments[1], numpy.ndarray):
        place, made = 1, plain_parts(arguments[1], arguments[2], arguments[3], arguments[0][-1])
    else:
        return original(*arguments)
    borrows = arguments[-1] and all(a is b for a, b in zip(made, arguments[place:]))
    if not borrows and place == 0 and made[0].shape[-1:] == (0,):  # CNTK would divide by it
        raise ValueError("CNTK cannot take an array of the empty shape %s" % (made[0].shape,))
    return original(*arguments[:place] + made + arguments[place + len(made) : -1] + (borrows,))


def from_csr(original, csr_array, *arguments, **options):
    # type: (Any, Any, Any, Any) -> Any
    return original(as_csr(csr_array), *arguments, **options)


def create_value(original, var, data, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> Any
    return original(var, as_csr(data), *arguments, **options)


def new_value(original, self, batch, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    original(self, as_csr(batch), *arguments, **options)


def _native(data):
    # type: (Any) -> Any
    if not sparse.issparse(data):
        return plain(data)
    values, starts, columns = plain_parts(data.data, data.indptr, data.indices, data.shape[1])
    return sparse.csr_matrix((values, columns, starts), data.shape)


def best_type(original, var, sample):
    # type: (Any, Any, Any) -> Any
    if not isinstance(sample, numpy.ndarray):
        sample = as_csr(sample)
    if isinstance(getattr(sample, "dtype", None), numpy.dtype) and not sample.dtype.isnative:
        sample = _native(sample)
    return original(var, sample)


def new_source_from_data(original, self, data_streams, *arguments, **options):
    # type: (Any, Any, Dict[str, Any], Any, Any) -> None
    def converted(data):
        # type: (Any) -> Any
        return type(data)(map(converted, data)) if type(data) in (tuple, list) else as_csr(data)

    streams = data_streams and {name: converted(data) for name, data in data_streams.items()}
    original(self, streams, *arguments, **options)


def _for_stream(data, stream):
    # type: (Any, Any) -> Any
    """A deserializer's chunk is not copied, and is read as the type that its stream declares."""
    dtype = cntk.internal.data_type_to_dtype(stream.m_element_type)
    if isinstance(data, list):
        return [_for_stream(sequence, stream) for sequence in data]
    if isinstance(data, numpy.ndarray):
        return plain(data, dtype)
    if not sparse.issparse(data):
        return data
    data = as_csr(data)
    values, starts, columns = plain_parts(data.data, data.indptr, data.indices, data.shape[1])
    values = plain(values, dtype)
    if values is not data.data or starts is not data.indptr or columns is not data.indices:
        data = sparse.csr_matrix((values, columns, starts), data.shape)
    return data


def get_chunk(original, self, chunk_id):
    # type: (Any, Any, int) -> Any
    chunk, streams = original(self, chunk_id), self.streams
    for name, data in chunk.items() if isinstance(chunk, dict) else ():
        made = _for_stream(data, streams[name]) if name in streams else data
        if made is not data:  # the user's own dictionary stays as it is
            self._last_chunk = dict(self._last_chunk, **{name: made})
    return self._last_chunk


def in_any_byte_order(original, dtype):
    # type: (Any, Any) -> Any
    return original(dtype.newbyteorder("=") if isinstance(dtype, numpy.dtype) else dtype)
