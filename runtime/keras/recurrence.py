"""The loop of every recurrent layer."""

import cntk

from .backend import ORIGINAL, K, has_batch, public, rank_of, whole
from .habits import LAST_STATE, either

MYPY = False
if MYPY:
    from typing import Any, List, Tuple


def _along(steps, given):
    # type: (Any, Any) -> Any
    if isinstance(given, list):
        return [_along(steps, each) for each in given]
    return cntk.sequence.broadcast_as(given, steps) if K.get_num_dynamic_axis(given) == 1 else given


def _loop(step_function, steps, starts, mask, constants):
    # type: (Any, Any, List[Any], Any, List[Any]) -> Tuple[Any, List[Any], bool]
    """Gives the sequences of the output and of each state, and whether the phase matters."""
    holders = [cntk.placeholder(each.shape, steps.dynamic_axes) for each in starts]
    earlier = [cntk.sequence.past_value(*each) for each in zip(holders, starts)]
    output, states = step_function(steps, tuple(earlier) + tuple(_along(steps, constants)))
    uses_phase = getattr(output, "_uses_learning_phase", False)
    states = list(states)[: len(starts)]
    is_first_state = bool(states) and output is states[0]

    if mask is not None:
        states = [cntk.element_select(mask, *each) for each in zip(states, earlier)]
        if is_first_state:
            output = states[0]
        elif earlier and earlier[0].shape == output.shape:  # TensorFlow repeats the first state
            output = cntk.element_select(mask, output, earlier[0])
        else:
            before = cntk.placeholder(output.shape, steps.dynamic_axes)
            output = cntk.element_select(mask, output, cntk.sequence.past_value(before))
            output.replace_placeholders({before: output.output})
    results = [each if isinstance(each, cntk.Function) else each + 0 for each in [output] + states]
    for holder, past, state in zip(holders, earlier, results[1:]):
        looped = state if holder in state.placeholders else past
        looped.replace_placeholders({holder: state.output})
    return results[0], results[1:], uses_phase


def _in_a_loop(step_function, inputs, starts, go_backwards, mask, constants):
    # type: (Any, Any, List[Any], bool, Any, List[Any]) -> Tuple[Any, Any, List[Any]]
    is_sequence, length = K.has_seq_axis(inputs), K.int_shape(inputs)[1]
    if is_sequence and go_backwards:
        raise NotImplementedError("On CNTK, go_backwards needs an input without a sequence axis")
    inputs = K.reverse(inputs, 1) if go_backwards else inputs
    steps = inputs if is_sequence else cntk.to_sequence(inputs)
    if mask is not None and not K.has_seq_axis(mask):
        mask = K.reverse(mask, 1) if go_backwards else mask
        mask = cntk.to_sequence_like(K.expand_dims(mask) if rank_of(mask) == 2 else mask, steps)

    with cntk.default_options(axis_offset=1):
        # A cell keeps the dropout of its first call, which thus is the same for every step.
        step_function(cntk.sequence.first(steps), tuple(starts) + tuple(constants))
        outputs, states, uses_phase = _loop(step_function, steps, starts, mask, constants)
    if states and outputs is not states[-1]:
        outputs = either(LAST_STATE, lambda: states[-1], outputs)
    last = cntk.sequence.last(outputs)
    last._uses_learning_phase = uses_phase
    if not is_sequence:
        outputs = cntk.sequence.unpack(outputs, 0, no_mask_output=True)
        if length is not None and length > 0:
            outputs = K._reshape_sequence(outputs, length)
    return last, outputs, [cntk.sequence.last(each) for each in states]


@public
def rnn(
    step_function,
    inputs,
    initial_states,
    go_backwards=False,
    mask=None,
    constants=None,
    unroll=False,
    input_length=None,
):
    # type: (Any, Any, List[Any], bool, Any, Any, bool, Any) -> Tuple[Any, Any, List[Any]]
    """Keras's own gives the last state as the output, which for an LSTM is the cell state."""
    if rank_of(inputs) < 3 or not has_batch(inputs):
        return tuple(
            ORIGINAL.rnn(step_function, inputs, initial_states, go_backwards, mask, constants)
        )
    starts = [each if has_batch(each) else cntk.to_batch(each) for each in initial_states]
    if unroll:
        last, outputs, states = K._static_rnn(
            step_function, inputs, starts, go_backwards, mask, constants
        )
    else:
        last, outputs, states = _in_a_loop(
            step_function, inputs, starts, go_backwards, mask, list(constants or [])
        )
    return (
        last,
        outputs,
        [x if has_batch(start) else whole(x) for x, start in zip(states, initial_states)],
    )
