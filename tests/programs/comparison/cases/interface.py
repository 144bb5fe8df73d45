"""Arrays on their way in, containers of functions, copies, and errors."""

import copy
import pickle

import numpy
from drawing import Lazy, attempt, cntk, error_says, model_file, program

sparse = Lazy("scipy.sparse")


def dense_model(draw, width=3, is_sparse=False):
    x = cntk.input_variable(width, draw.dtype, is_sparse=is_sparse, name="x")
    return cntk.times(x, cntk.parameter((width, 2), draw.normal((width, 2)), name="w"), name="y")


@program(3)
def arrays(draw):
    width, count = draw.pick(1, 3, 1025), draw.pick(1, 4, 70)
    model, data = dense_model(draw, width), draw.whole((count, width))
    x, weights = model.arguments[0], model.parameters[0].value
    forms = [data, data, {"x": data}, {x: data}, data.tolist(), list(data), data.astype(int)]
    forms += [numpy.asfortranarray(data), data[0], data[:0], numpy.tile(data, 2), {"other": data}]
    forms += [data.astype("float32"), data.astype("float64"), cntk.Value.create(x, data)]
    seen = {"form %d" % n: attempt(model.eval, each) for n, each in enumerate(forms)}
    seen["value"] = [cntk.Value(data).asarray(), cntk.NDArrayView.from_dense(data).asarray()]
    seen["kept"] = model.eval(data, as_numpy=False).asarray()
    swapped = data.astype(data.dtype.newbyteorder(">"))
    unusual = {"big-endian": swapped, "int32": data.astype("int32")}
    seen.update({name: attempt(model.eval, each) for name, each in unusual.items()})
    draw.differs("big-endian, strided", **{"big-endian": data.dot(weights)})
    draw.differs("Arrays of int32", int32=data.dot(weights))
    draw.differs("A masked array", masked=True)
    return dict(seen, masked=error_says("mask", model.eval, numpy.ma.masked_less(data, 9)))


@program()
def empty_rows(draw):
    draw.differs("An array whose last axis is empty", refused=True)
    return {"refused": error_says("empty shape", dense_model(draw).eval, draw.normal((2, 0)))}


@program(3)
def sparse_arrays(draw):
    model, data = dense_model(draw, 40, True), draw.whole((5, 40), 0, 1)
    rows, right = sparse.csr_matrix(data), data.dot(model.parameters[0].value)
    wide = rows.copy()
    wide.indices, wide.indptr = wide.indices.astype("int64"), wide.indptr.astype("int64")
    draw.differs("Sparse matrices with 64-bit indices", wide=right)
    draw.differs("`csr_array`, CSC and COO", columns=right)
    seen = {"rows": model.eval(rows), "view": cntk.NDArrayView.from_csr(rows).shape}
    seen.update(wide=attempt(model.eval, wide), columns=attempt(model.eval, rows.tocsc()))
    if draw.release == "2.7":
        draw.differs("Sparse data that is all zeros", zeros=right * 0)
        seen["zeros"] = attempt(model.eval, sparse.csr_matrix(data * 0))
    return seen


@program(2)
def functions_for_variables(draw):
    """CNTK's Python takes a function wherever it wants a variable."""
    inner, data = dense_model(draw), draw.normal((4, 3))
    x, holes = inner.arguments[0], [cntk.placeholder() for _ in range(4)]
    models = [cntk.combine([inner]), cntk.splice(inner, inner), cntk.sum(inner, inner)]
    models += [
        cntk.mean(inner, inner),
        cntk.as_block(holes[0] * holes[0], [(holes[0], inner)], "B"),
    ]
    models += [cntk.sin(holes[1]).replace_placeholders({holes[1]: inner})]
    models += [cntk.sin(holes[2]).replace_placeholder(inner)]
    models += [cntk.sin(holes[3]).clone("share", {holes[3]: inner})]
    seen = {"values": [each.eval({x: data}) for each in models]}
    seen["gradient"] = cntk.reduce_sum(inner).grad({x: data}, inner.parameters)
    state, values = inner.forward({x: data}, inner.outputs, {inner.output})
    seen["backward"] = list(inner.backward(state, values, set(inner.parameters)).values())
    seen["tested"] = draw.dtype.type(
        cntk.Evaluator(cntk.reduce_sum(inner)).test_minibatch({x: data})
    )
    return seen


@program()
def attributes(draw):
    x = cntk.input_variable((2, 6, 6))
    models = [cntk.pooling(x, cntk.MAX_POOLING, (2, 2)), cntk.dropout(x, 0.5, 3), cntk.relu(x)]
    models += [cntk.reduce_sum(x, 1), cntk.slice(x, 1, 0, 2)]
    return {
        "attributes": [
            sorted((key, str(value)) for key, value in each.root_function.attributes.items())
            for each in models
        ]
    }


@program()
def attributes_of_a_reduction(draw):
    draw.differs("the `attributes` of a reduction", name="Max")
    return {
        "name": cntk.reduce_max(cntk.input_variable(3)).root_function.attributes["reductionOpName"]
    }


@program()
def names_of_nodes(draw):
    """Scripts find nodes by names that CNTK has numbered, so we must use up no number."""
    x, y = cntk.input_variable(3), cntk.input_variable(3)
    criterion = cntk.Function(lambda z, labels: cntk.cross_entropy_with_softmax(z, labels))
    table = cntk.constant(1, (2, 5))
    models = [criterion(x, y), cntk.classification_error(x, y), cntk.softplus(x, 2), x[1:]]
    models += [cntk.gather(table, x, 1), cntk.layers.Stabilizer()(x), cntk.input_variable(1)]
    return {"uids": [each.uid for each in models]}


@program(6)
def copies(draw):
    """A copy is tied within itself as the original is, and to nothing else."""
    duplicate = draw.pick(copy.deepcopy, lambda both: pickle.loads(pickle.dumps(both)))
    data, order = draw.normal((4, 3)), draw.pick(1, -1)
    x = cntk.input_variable(3, draw.dtype)
    with cntk.default_options(dtype=draw.dtype.type):
        model = cntk.layers.Dense(2, init=0)(x)
    model.W.value = draw.normal((3, 2))
    model.save("model")
    twins, before = [cntk.load_model("model") for _ in range(2)], data.dot(model.W.value)
    right = {"original": before, "model": before * 0, "loss": before * 0 + 1, "twin": before}
    draw.differs("`pickle`, `copy.deepcopy` and `copy.copy`", inputs=1, shallow=before, **right)
    loss = cntk.exp(model)
    (new_model, new_loss), new_twins = duplicate([model, loss][::order])[::order], duplicate(twins)
    new_model.W.value = new_twins[0].W.value = model.W.value * 0
    found = {"original": model, "model": new_model, "loss": new_loss, "twin": new_twins[1]}
    found["shallow"] = copy.copy(model)
    seen = {name: each.eval(data) for name, each in found.items()}
    return dict(seen, inputs=len(cntk.combine(new_model, new_loss).arguments))


@program()
def gather_as_the_wheel_saved_it(draw):
    """It is built under another name, so that nothing mends it before it is saved."""
    ids, table, holes = (
        cntk.input_variable((2, 3)),
        draw.normal((4, 5, 6)),
        [cntk.placeholder() for _ in "ab"],
    )
    body = cntk.swapaxes(cntk.gather(cntk.swapaxes(holes[1], 0, 1), holes[0]), 0, 1)
    cntk.as_block(
        body, list(zip(holes, [ids, cntk.constant(table.astype("float32"))])), "GatherOq"
    ).save("m")
    with open("m", "rb") as stream:
        model = cntk.load_model(bytearray(stream.read().replace(b"GatherOq", b"GatherOp")))
    data = draw.whole((1, 2, 3), 0, 4).astype("float32")
    return {"values": [each.eval(data) for each in (model, model.clone("clone"))]}


@program()
def files_that_are_no_model(draw):
    dense_model(draw).save("model")
    with open("model", "rb") as whole, open("cut", "wb") as cut:
        cut.write(whole.read()[:-40])
    draw.differs("a file that is cut short", cut=True)
    seen = {"missing": attempt(cntk.load_model, "missing"), "whole": model_file("model")}
    return dict(seen, cut=error_says("cut short", cntk.load_model, "cut"))


@program()
def devices(draw):
    draw.differs("`gpu(0)` with no card", first=True)
    return {"first": error_says("run --cpu", cntk.gpu, 0), "no such": attempt(cntk.gpu, 99999)}


class Doubled(cntk.ops.functions.UserFunction if cntk.is_there() else object):
    def __init__(self, x, name="doubled"):
        super().__init__([x], name=name)

    def forward(self, x, device=None, outputs_to_retain=None):
        return None, 2 * x

    def backward(self, state, gradient):
        return 2 * gradient

    def infer_outputs(self):
        x = self.inputs[0]
        return [cntk.output_variable(x.shape, x.dtype, x.dynamic_axes)]

    @staticmethod
    def deserialize(inputs, name, state):
        return Doubled(inputs[0], name)


@program()
def python_layer(draw):
    cntk.user_function(Doubled(dense_model(draw))).save("model")
    model, data = cntk.load_model("model"), draw.normal((4, 3))
    return {"value": model.eval(data), "gradient": model.grad(data, model.parameters)}
