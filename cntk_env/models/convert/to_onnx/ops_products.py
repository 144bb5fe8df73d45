"""Matrix products, and batch normalisation."""

from dataclasses import replace

from cntk_env.models.convert.call import Call, Value
from cntk_env.models.convert.normalisation import epsilon_of
from cntk_env.models.convert.to_onnx.builder import Builder, product, translates


def _looked_up(graph: Builder, ids: str, rank: int, table: Value) -> str:
    """Gives the product of one-hot rows with a table. The ids have that rank."""
    is_empty = graph.op("Less", graph.unsqueeze(ids, range(rank, rank + table.rank - 1)), 0)
    rows = graph.op("Gather", table, graph.op("Max", ids, 0))
    if (rank, table.rank) == (1, 2):  # OpenCV takes those ids for a column, and keeps its axis
        rows = graph.op("Flatten", rows)
    return graph.op("Where", is_empty, 0.0, rows)


def _times(graph: Builder, call: Call, x: Value, weights: Value, output_rank: int) -> str:
    """The last axes of x meet the first of the weights, of which that many are left over."""
    kept = call.result.rank - output_rank
    meets_one_axis = not weights.lead and weights.rank - output_rank == x.rank - kept == 1
    if meets_one_axis and (ids := graph.ids.get(x.name)):
        return _looked_up(graph, ids, x.lead + kept, weights)
    if (x.lead, weights.lead, kept) == (1, 0, 0):  # a dense layer, which PyTorch knows as a Gemm
        sizes = graph.sizes(weights)
        rows, columns = sizes[: weights.rank - output_rank], sizes[weights.rank - output_rank :]
        matrix = graph.reshape(weights, 0, [product(rows), product(columns)])
        name = graph.op("Gemm", graph.flat(x), matrix)
        return name if output_rank == 1 else graph.reshape(name, 1, columns)
    if meets_one_axis and output_rank == 1:
        return graph.op("MatMul", x, weights)
    outer, sizes = graph.sizes(x)[:kept], graph.sizes(weights)
    inner, columns = sizes[: weights.rank - output_rank], sizes[weights.rank - output_rank :]
    lead = max(x.lead, weights.lead)
    matrices = []
    for value, shape in ((x, [outer, inner]), (weights, [inner, columns])):
        name = graph.reshape(value, value.lead, [*map(product, shape)])
        matrices.append(graph.unsqueeze(name, range(value.lead, lead)))
    name = graph.op("MatMul", *matrices)
    if call.result.lead < lead:  # it was asked to sum over the sequence too
        each = replace(x if x.lead == 2 else weights, name=name, shape=(None, None))
        name = graph.op("ReduceSum", graph.padded(each, 0), [1], keepdims=0)
    return graph.reshape(name, call.result.lead, [*outer, *columns])


@translates("Times")
def times(graph: Builder, call: Call) -> str:
    weights, x = call.inputs  # a file has them in the other order than Python
    return _times(graph, call, x, weights, int(call["outputRank"]))


@translates("TransposeTimes")
def times_transposed(graph: Builder, call: Call) -> str:
    weights, x = call.inputs
    if (weights.lead, weights.shape) == (x.lead, x.shape) and x.rank == call.result.rank == 1:
        return graph.reduce("ReduceSum", graph.op("Mul", x, weights), [x.lead])
    lead, (rows, columns) = weights.lead, (1, 1, *weights.shape)[-2:]
    order = [*range(lead), lead + 1, lead]
    name = graph.op("Transpose", graph.aligned(weights, lead, 2), perm=order)
    return _times(
        graph, call, x, replace(weights, name=name, shape=(columns, rows)), int(call["outputRank"])
    )


@translates("BatchNormalization")
def batch_normalisation(graph: Builder, call: Call) -> str:
    x, *statistics = call.inputs[:5]
    maps, epsilon = product(graph.sizes(statistics[0])), epsilon_of(call)
    fits = x.lead == 1 and x.shape[:1] == (maps,)
    batch = x.name if fits else graph.reshape(graph.as_batch(x), 1, [maps, -1])
    name = graph.op("BatchNormalization", batch, *map(graph.flat, statistics), epsilon=epsilon)
    return name if fits else graph.from_batch(graph.reshape(name, 1, graph.sizes(x)), x, x.shape)
