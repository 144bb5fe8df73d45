"""The primitives that move numbers about within a sample."""

import numpy

from cntk_env.models.convert import cropping, shapes
from cntk_env.models.convert.call import Call, place_of
from cntk_env.models.convert.to_pytorch.builder import Builder, listed, shortest, translates
from cntk_env.models.convert.to_pytorch.ops_products import embedding
from cntk_env.models.network import output_uid


@translates("Reshape")
def reshape(code: Builder, call: Call) -> str:
    sizes, uid = shapes.reshaped(call, code.sizes), output_uid(call.function.uid)
    code.members.note_rearrangement(call.function, uid, lambda x: x.reshape(sizes))
    return code.reshape(call.inputs[0], sizes)


@translates("Squeeze")
def squeeze(code: Builder, call: Call) -> str:
    return code.squeeze(call.inputs[0].name, shapes.squeezed_axes(call))


@translates("TransposeAxes")
def transpose(code: Builder, call: Call) -> str:
    (x,), order = call.inputs, shapes.transposed_order(call)
    if x.rank == call.result.rank:
        uid = output_uid(call.function.uid)
        code.members.note_rearrangement(call.function, uid, lambda x: x.transpose(order))
    return code.permute(code.aligned(x, x.lead, call.result.rank), order)


@translates("Slice")
def cut(code: Builder, call: Call) -> str:
    name = call.inputs[0].name
    for place, start, end, step in shapes.slices(call):
        name = code.slice(name, place, f"{start or ''}:{end or ''}" + f":{step}" * (step > 1))
        if step < 0:
            name = code.let(f"{name}.flip({place})")
            name = code.slice(name, place, f"::{-step}") if step < -1 else name
    return name


@translates("Splice")
def splice(code: Builder, call: Call) -> str:
    """Its operands are broadcast along every axis but the one that joins them."""
    lead, like = call.result.lead, max(call.inputs, key=lambda x: x.lead)
    pairs = zip(call.inputs, shapes.spliced(call, code.sizes), strict=True)
    parts = [code.spread(x, like, lead, sizes) for x, sizes in pairs]
    place = lead + place_of(call["axis"], call.result.rank)
    return code.let(f"torch.cat([{listed(parts)}], {place})") if parts[1:] else parts[0]


@translates("Pad")
def pad(code: Builder, call: Call) -> str:
    name, (before, after) = call.inputs[0].name, shapes.pads(call)
    if call["paddingMode"] == shapes.CONSTANT:
        return code.pad(name, before, after, shortest(numpy.float32(call["paddingConstantValue"])))
    option = f"repeats_the_edge={call['paddingMode'] == shapes.MIRRORED}"
    for axis, sizes in enumerate(zip(before, after, strict=True)):
        name = code.let(f"mirrored({listed([name, axis, *sizes, option])})") if any(sizes) else name
    return name


@translates("Crop")
def crop(code: Builder, call: Call) -> str:
    x, model = call.inputs[:2]
    spans = []
    for axis in (1, 0):  # counted from the last
        start = cropping.offset(call, call.operands, call.function.attributes, axis)
        spans.append(f"{start}:{start + code.sizes(model)[-1 - axis]}")
    return code.let(f"{x.name}[..., {listed(spans)}]")


@translates("OneHotOp")
def one_hot(code: Builder, call: Call) -> str:
    """An index outside the classes gives zeros."""
    (x,), rank, classes = call.inputs, call.result.rank, int(call["numClass"])
    axis, ids = place_of(call["onehotAxis"], rank), code.let(f"{x.name}.floor().long()")
    name = code.one_hot(code.let(f"torch.where({ids} < {classes}, {ids}, -1)"), classes)
    return name if axis == rank - 1 else code.let(f"{name}.movedim(-1, {x.lead + axis})")


@translates("Gather")
def gather(code: Builder, call: Call) -> str:
    ids = code.as_integers(call.inputs[0].name)
    if call.inputs[0].lead and (table := embedding(code, call, call.operands[1])):
        return code.let(f"look_up({table}, {ids})")
    return code.let(f"rows_at({call.inputs[1].name}, {ids})")


@translates("EyeLikeOp")
def eye(code: Builder, call: Call) -> str:
    return code.let(f"torch.zeros_like({call.inputs[0].name}).fill_diagonal_(1)")
