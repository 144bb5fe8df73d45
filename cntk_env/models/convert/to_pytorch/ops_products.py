"""Matrix products, which become dense layers and embeddings where they can."""

import math
from dataclasses import dataclass, replace

from cntk_env.models.convert.call import Call, Value
from cntk_env.models.convert.to_pytorch.builder import Builder, translates
from cntk_env.models.convert.to_pytorch.members import Stored
from cntk_env.models.network import Function, output_uid


@dataclass(frozen=True)
class Bias:
    stored: Stored
    shape: tuple[int, ...]  # in CNTK
    total: Function  # which adds it


def bias_after(code: Builder, call: Call, wanted: tuple[int | None, ...]) -> Bias | None:
    """Finds the weights of that shape which are all that is added to the call's result."""
    uid = output_uid(call.function.uid)
    total, *others = call.network.users[uid]
    if others or not total or total.op != "Plus":
        return None
    other = next((each for each in call.network.operands(total) if each != uid), uid)
    maker = call.network.maker(other)
    if maker and maker.op == "Reshape":  # which may not have been translated yet
        shape = tuple(call.facts[other]["shape"])
        code.members.note_rearrangement(maker, other, lambda x: x.reshape(shape))
    if not (stored := code.members.stored(other)):
        return None
    shape = stored.arrange(*map(code.members.array, stored.sources)).shape
    is_alike = call.facts[output_uid(total.uid)]["shape"] == [*call.result.shape]
    fits = is_alike and shape[-len(wanted) :] == wanted and math.prod(shape[: -len(wanted)]) == 1
    return Bias(stored.then(lambda x: x.ravel()), shape, total) if fits else None


def layer_with_bias(
    code: Builder,
    call: Call,
    kind: str,
    opening: str,
    weights: tuple[Stored, str],
    bias: Bias | None,
) -> tuple[str | None, Bias | None]:
    """Gives the layer, and the bias if it has taken that.

    The opening is its constructor without the last bracket. The weights come with their way back.
    """
    tensors, ways_back = {"weight": weights[0]}, {"weight": weights[1]}
    if bias:
        way_back = f".reshape{bias.shape}" if len(bias.shape) > 1 else ""
        both = tensors | {"bias": bias.stored}, ways_back | {"bias": way_back}
        if layer := code.members.layer(kind, [bias.total, call.function], f"{opening})", *both):
            return layer, bias
    constructor = f"{opening}, bias=False)"
    return code.members.layer(kind, [call.function], constructor, tensors, ways_back), None


def embedding(code: Builder, call: Call, uid: str) -> str | None:
    """Gives a layer for the table of that uid."""
    if not (table := code.members.stored(uid)):
        return None
    shape = table.arrange(*map(code.members.array, table.sources)).shape
    constructor, ways_back = f"nn.Embedding{shape}", {"weight": ""}
    if len(shape) != 2:
        return None
    return code.members.layer(
        "embedding", [call.function], constructor, {"weight": table}, ways_back
    )


def _is_an_embedding(call: Call) -> bool:
    holders = (each for each in call.network.functions.values() if each.layer == "Embedding")
    return any(call.function in call.network.with_insides([each]) for each in holders)


def _as_layer(code: Builder, call: Call, x: Value, kept: int, is_transposed: bool) -> str | None:
    """The product keeps that many axes of x, and the weights have none that is dynamic."""
    uid, met = call.operands[0], x.shape[kept:]
    if not (stored := code.members.stored(uid)) or None in met or not x.lead:
        return None
    if len(met) == 1 and not is_transposed and (x.name in code.ids or _is_an_embedding(call)):
        if not (table := embedding(code, call, uid)):
            return None
        ids = code.ids.get(x.name)
        return code.let(f"look_up({table}, {ids})" if ids else f"{x.name} @ {table}.weight")

    shape = stored.arrange(*map(code.members.array, stored.sources)).shape
    made = call.result.shape[kept:]
    rows = math.prod(size or 0 for size in met)
    columns = math.prod(shape) // rows
    if is_transposed:
        weights = stored.then(lambda w: w.reshape(columns, rows)), ""
    else:
        weights = stored.then(lambda w: w.reshape(rows, columns).T), ".T"
    if len(shape) != 2 or rows != shape[is_transposed]:
        weights = weights[0], f"{weights[1]}.reshape({shape})"
    bias = bias_after(code, call, made) if made else None
    layer, bias = layer_with_bias(
        code, call, "dense", f"nn.Linear({rows}, {columns}", weights, bias
    )
    if not layer:
        return None
    vectors = code.flat(replace(x, lead=x.lead + kept, shape=met))
    name = code.unflat(code.let(f"{layer}({vectors})"), x.lead + kept, made)
    if bias:
        code.absorbed[bias.total] = name
    return name


def _product(code: Builder, call: Call, x: Value, weights: Value, output_rank: int) -> str:
    """The last axes of x meet the first of the weights, of which that many are left over."""
    kept, met = call.result.rank - output_rank, weights.rank - output_rank
    if not weights.lead and met == x.rank - kept == 1:
        if ids := code.ids.get(x.name):
            return code.let(f"rows_at({weights.name}, {ids})")
        if output_rank == 1:
            return code.let(f"{x.name} @ {weights.name}")
    outer, sizes = code.sizes(x)[:kept], code.sizes(weights)
    inner, columns, lead = sizes[:met], sizes[met:], max(x.lead, weights.lead)
    left, right = (
        code.unsqueeze(code.reshape(each, [*map(math.prod, parts)]), each.lead, lead - each.lead)
        for each, parts in ((x, [outer, inner]), (weights, [inner, columns]))
    )
    like = x if x.lead == lead else weights
    result = replace(like, name=code.let(f"{left} @ {right}"))
    result = replace(result, shape=(math.prod(outer), math.prod(columns)))
    if call.result.lead < lead:  # it was asked to sum over the sequence too
        result = replace(result, name=code.let(f"{code.masked(result)}.sum(1)"), lead=1)
    return code.reshape(result, [*outer, *columns])


@translates("Times")
def times(code: Builder, call: Call) -> str:
    """A file has the operands in the other order than Python."""
    x, rank = call.inputs[1], int(call["outputRank"])
    is_plain = call.result.lead == x.lead
    made = is_plain and _as_layer(code, call, x, call.result.rank - rank, is_transposed=False)
    return made or _product(code, call, x, call.inputs[0], rank)


@translates("TransposeTimes")
def times_transposed(code: Builder, call: Call) -> str:
    x, rank = call.inputs[1], int(call["outputRank"])
    if made := x.rank and _as_layer(code, call, x, call.result.rank - rank, is_transposed=True):
        return made
    weights = call.inputs[0]
    if (weights.lead, weights.shape) == (x.lead, x.shape) and x.rank == call.result.rank == 1:
        return code.let(f"({x.name} * {weights.name}).sum(-1, keepdim=True)")
    rows, columns = (1, 1, *weights.shape)[-2:]
    name = code.let(f"{code.aligned(weights, weights.lead, 2)}.mT")
    return _product(code, call, x, replace(weights, name=name, shape=(columns, rows)), rank)
