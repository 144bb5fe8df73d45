"""The primitives that make, shift, pick from and unpack sequences."""

from dataclasses import replace

from cntk_env.models.convert.arrays import holds_only
from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.sequences import end_marked_by, shifting_window
from cntk_env.models.convert.to_pytorch.builder import Builder, listed, translates


def end_of(code: Builder, x: Value, end: str) -> str:
    """The end is "first" or "last"."""
    if x.name in code.only_at_the_end:
        return code.only_at_the_end[x.name]
    return code.let(f"{x.name}[:, 0]" if end == "first" else f"last_step({x.name}, {x.lengths})")


def first_state(code: Builder, state: Value, goes_back: bool) -> Value:
    """A state that is a sequence is continued from its end."""
    if state.lead < 2:
        return state
    name = end_of(code, state, "first" if goes_back else "last")
    return replace(state, name=name, lead=1, lengths=None)


def _keeps_the_ids(code: Builder, x: Value, name: str, pattern: str) -> str:
    """Notes what has become of the ids of one-hot rows, so that an embedding can take them."""
    if ids := code.ids.get(x.name):
        code.ids[name] = code.let(pattern.format(ids))
    return name


@translates("PastValue", "FutureValue")
def delay(code: Builder, call: Call) -> str:
    """This is for one that is in no loop."""
    (x, state), steps = call.inputs, int(call["offset"])
    goes_back = call.function.op == "FutureValue"
    if state.lead == 2 and steps > 1:
        raise Unsupported("it starts from several steps of another sequence")
    rank = max(x.rank, state.rank)  # a scalar with a vector for its state becomes a vector
    state = first_state(code, state, goes_back)
    start = code.aligned(state, 2, rank) if state.lead else code.number_or_name(state)
    opening = f"future_value({{}}, {x.lengths}" if goes_back else "past_value({}"
    closing = f", {steps})" if steps > 1 else ")"
    name = code.let(f"{opening}, {start}{closing}".format(code.aligned(x, 2, rank)))
    if holds_only(call.network.array(call.operands[1]), 0):
        return _keeps_the_ids(code, x, name, f"{opening}, -1{closing}")
    return name


@translates("ReconcileDynamicAxis")
def reconcile(code: Builder, call: Call) -> Value:
    x, like = call.inputs
    if x.lead > like.lead:  # its sequences have one step
        return replace(call.result, name=code.squeeze(x.name, [1]))
    name = code.spread(x, like, like.lead, [1] * x.rank)
    return replace(call.result, name=name, lengths=like.lengths)


def _as_sequence(code: Builder, x: Value) -> Value:
    if x.lead == 2:
        return x
    name = code.unsqueeze(x.name, 1)
    return replace(x, name=name, lead=2, lengths=code.let(f"lengths_of({name})", "lengths"))


@translates("Where")
def where(code: Builder, call: Call) -> Value:
    flags = _as_sequence(code, call.inputs[0])
    arguments = f"{code.reshape(flags, [])}, {flags.lengths}"
    steps, lengths = code.let_all(f"flagged_steps({arguments})", "places", "lengths")
    if call.result.lead == 1:  # the first or the last step
        steps = code.let(f"{steps}[:, 0]")
    name = code.as_numbers(steps, flags.name)
    code.integers[name] = steps
    return replace(call.result, name=name, lengths=lengths if call.result.lead == 2 else None)


@translates("PackedIndex")
def packed_index(code: Builder, call: Call) -> Value:
    """Our sequences are not packed, so the steps' numbers stay as they are."""
    return call.inputs[1]


@translates("GatherPacked")
def pick_steps(code: Builder, call: Call) -> Value:
    x, steps = call.inputs
    end = end_marked_by(call.network, call.operands[1]) if (x.lead, steps.lead) == (2, 1) else None
    if end:
        name = end_of(code, x, end)
        if ids := code.ids.get(x.name):
            code.ids[name] = end_of(code, replace(x, name=ids), end)
    else:
        x, pattern = _as_sequence(code, x), f"steps_at({{}}, {code.as_integers(steps.name)})"
        name = _keeps_the_ids(code, x, code.let(pattern.format(x.name)), pattern)
    return replace(call.result, name=name, lengths=steps.lengths)


@translates("ScatterPacked")
def place_steps(code: Builder, call: Call) -> Value:
    x, steps, like = (_as_sequence(code, each) for each in call.inputs)
    arguments = [code.masked(x), code.as_integers(steps.name), f"{like.name}.shape[1]"]
    name = code.let(f"placed_at({listed(arguments)})")
    return replace(call.result, name=name, lengths=like.lengths)


@translates("UnpackSequenceOp")
def unpack(code: Builder, call: Call) -> list[str]:
    (x,) = call.inputs
    steps = code.masked(x, call["sequenceUnpackPaddingValue"])
    if window := shifting_window(call.network, call.function):
        steps = code.let(f"centred({steps}, {x.lengths}, {window.stride})")
    is_real = code.let(f"is_within({x.name}, {x.lengths})" + ".flatten(1)" * bool(x.rank))
    return [steps, code.as_numbers(is_real, x.name)]


@translates("ToSequenceOp", "ToSequenceLikeOp")
def to_sequence(code: Builder, call: Call) -> Value:
    x, *more = call.inputs
    if not more:
        return replace(
            call.result, name=x.name, lengths=code.let(f"lengths_of({x.name})", "lengths")
        )
    if call.function.op == "ToSequenceLikeOp":
        lengths, longest = more[0].lengths, f"{more[0].name}.shape[1]"
    else:
        lengths = code.let(f"{code.as_integers(more[0].name)}.flatten()", "lengths")
        longest = f"{lengths}.max()"
    return replace(call.result, name=code.slice(x.name, 1, f":{longest}"), lengths=lengths)
