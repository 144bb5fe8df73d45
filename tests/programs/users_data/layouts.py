"""Arrays as other libraries hand them over."""

import cntk
import numpy
from common import has, main, refusal, same
from scipy import sparse

ROWS = [[0, 1, 2], [3, 0, 5]]


def dense_forms():
    right = numpy.float32(ROWS)
    unaligned = numpy.frombuffer(b"." + right.tobytes(), "f4", offset=1).reshape(2, 3)
    strided = numpy.repeat(right, 2, 1)[:, ::2]
    return [
        right.astype(">f4"),
        numpy.asfortranarray(right),
        strided,
        unaligned,
        numpy.ma.array(right),
    ]


def sparse_forms():
    def changed(**parts):
        matrix = sparse.csr_matrix(numpy.float32(ROWS))
        for name, change in parts.items():
            setattr(matrix, name, change(getattr(matrix, name)))
        return matrix

    return [
        changed(indices=numpy.int64, indptr=numpy.int64),
        changed(indices=lambda x: x.astype(">i4"), data=lambda x: x.astype(">f4")),
        changed(data=lambda x: numpy.repeat(x, 2)[::2]),
        changed(data=lambda x: numpy.append(x, x), indices=lambda x: numpy.append(x, x)),
        changed().tocsc(),
        changed().tocoo(),
        getattr(sparse, "csr_array", sparse.csr_matrix)(changed()),
    ]


def identity(is_sparse, kind=cntk.input_variable):
    return cntk.times(kind(3, is_sparse=is_sparse), numpy.eye(3, dtype="f"))


def case_dense():
    network = identity(False)
    for form in dense_forms():
        parameter = cntk.parameter((2, 3))
        parameter.value = form
        views = [cntk.NDArrayView.from_dense(form, borrow=x) for x in (False, True)]
        made = [cntk.constant(form), cntk.parameter(init=form), parameter, cntk.Value(form)]
        for each in [x.asarray() for x in views + made] + [network.eval(form), network.eval(form)]:
            same(each.tolist(), ROWS)
        same(network.eval(form.astype(">i8")).tolist(), ROWS)


def case_sparse():
    for form in sparse_forms():
        same(identity(True).eval(form).tolist(), ROWS)
        same(identity(True, cntk.sequence.input_variable).eval([form])[0].tolist(), ROWS)
        same(identity(True).eval(cntk.Value(form)).tolist(), ROWS)


def case_a_source_from_data():
    for form in dense_forms() + sparse_forms()[:1] + sparse_forms()[4:]:
        (batch,) = cntk.io.MinibatchSourceFromData({"x": form}).next_minibatch(2).values()
        same(identity(sparse.issparse(form)).eval(batch.data).tolist(), ROWS)


def case_a_deserializer():
    class Given(cntk.io.UserDeserializer):
        def stream_infos(self):
            kind = "sparse" if sparse.issparse(form) else "dense"
            return [cntk.io.StreamInformation("x", 0, kind, numpy.float32, (3,))]

        def num_chunks(self):
            return 1

        def get_chunk(self, chunk_id):
            return {"x": form}

    for form in dense_forms() + sparse_forms() + [numpy.float64(ROWS), sparse.csr_matrix(ROWS)]:
        source = cntk.io.MinibatchSource([Given()], randomize=False, max_sweeps=1)
        (batch,) = source.next_minibatch(2).values()
        found = identity(sparse.issparse(form), cntk.sequence.input_variable).eval(batch.data)
        same(numpy.reshape(found, (2, 3)).tolist(), ROWS)


def case_what_has_no_right_value():
    outside = sparse.csr_matrix(numpy.float32(ROWS))
    outside.indices[0] = 7
    has(refusal(identity(True).eval, outside), "outside its 3 columns")
    has(refusal(identity(False).eval, numpy.ma.masked_equal(numpy.float32(ROWS), 5)), "mask")


def case_later_evaluations_are_as_the_first():
    a, b = cntk.input_variable(3, name="a"), cntk.input_variable((), name="b")
    total, scale = cntk.reduce_sum(a) + b, cntk.parameter(1, 1)
    both, rows = cntk.combine([total * scale, a * 2]), numpy.float32(ROWS)
    first = both.eval({a: rows, b: rows[:, 0].copy()})
    later = both.eval({"a": rows, "b": rows[:, 0].copy()})
    scale.value = numpy.float32([2])
    changed = both.eval({a: rows[:1], b: rows[:1, 1].copy()})
    same({k: v.tolist() for k, v in later.items()}, {k: v.tolist() for k, v in first.items()})
    same(changed[both.outputs[0]].tolist(), [[8]])
    has(refusal(both.eval, {a: rows}), "required")
    has(refusal(both.eval, {a: rows.T.copy(), b: rows[0]}), "do not match")


main(globals())
