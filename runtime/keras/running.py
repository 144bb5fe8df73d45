"""K.function: its outputs and its updates are all computed from the weights as they were before.

A gradient is a stand-in until the function runs. In an optimiser's step, CNTK's trainer fills them
in. Anywhere else they are computed first, and then fed.
"""

import contextlib

import cntk
import numpy

from .backend import ORIGINAL, K, has_batch, listed, public

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Tuple

_gradients = {}  # type: Dict[str, Tuple[Any, Any, Any]]  # by uid: the stand-in, the loss, the variable
_names_in_scope = {}  # type: Dict[str, int]


@public
def gradients(loss, variables):
    # type: (Any, Any) -> List[Any]
    found = []
    for each in listed(variables):
        if has_batch(each):
            found.append(
                cntk.input_variable(each.shape, each.dtype, dynamic_axes=each.dynamic_axes)
            )
        else:
            found.append(cntk.constant(0, each.shape, each.dtype, name="keras_grad_placeholder"))
        _gradients[found[-1].uid] = found[-1], loss, each
    return found


@public
def update_sub(x, decrement):
    # type: (Any, Any) -> Any
    return cntk.assign(x, x - decrement)


@public
def reset_uids():
    # type: () -> None
    K._UID_PREFIXES.clear()


@public
def clear_session():
    # type: () -> None
    ORIGINAL.clear_session()
    reset_uids()
    _gradients.clear()


@public
@contextlib.contextmanager
def name_scope(name):
    # type: (str) -> Iterator[None]
    """Keras's own keeps the name after an error."""
    K.NAME_SCOPE_STACK.append(name)
    try:
        yield
    finally:
        K.NAME_SCOPE_STACK.pop()
        if not K.NAME_SCOPE_STACK:
            _names_in_scope.clear()


@public
def _prepare_name(name, default):
    # type: (Any, str) -> Any
    """A layer whose weights have the same name, as stacked cells do, could not be saved."""
    whole = ORIGINAL._prepare_name(name, default)
    if not (name and K.NAME_SCOPE_STACK):
        return whole
    count = _names_in_scope[whole] = _names_in_scope.get(whole, -1) + 1
    return "%s_%d" % (whole, count) if count else whole


def _output_of(x):
    # type: (Any) -> Any
    return (x if isinstance(x, cntk.Function) else cntk.alias(x)).output


def _joined(variables):
    # type: (List[Any]) -> Any
    return cntk.combine(list({each.uid: each for each in variables}.values()))


def _gradients_in(variables):
    # type: (List[Any]) -> List[Tuple[Any, Any, Any]]
    inputs = _joined(variables).inputs if variables else []
    return [_gradients[each.uid] for each in inputs if each.uid in _gradients]


def _as_pair(update):
    # type: (Any) -> Tuple[Any, Any]
    """Gives what is assigned to, or None if the update is anything else, and the new value."""
    if isinstance(update, tuple):
        target, value = update
        return target, _output_of(value if K.is_tensor(value) else cntk.constant(value))
    if update.root_function.op_name != "Assign":
        return None, update.output
    target, value = update.root_function.inputs
    return target.as_parameter() if target.is_parameter else target.as_constant(), cntk.alias(
        value
    ).output


def _given(arguments, feeds):
    # type: (Any, Dict[Any, Any]) -> Dict[Any, Any]
    for each in arguments:
        if each not in feeds:
            raise ValueError(
                "CNTK backend: argument %s is not found in inputs" % (each.name or each.uid)
            )
    return {each: feeds[each] for each in arguments}


def _is_training():
    # type: () -> bool
    return bool(
        K._LEARNING_PHASE == 1
        or (K._LEARNING_PHASE != 0 and K._LEARNING_PHASE_PLACEHOLDER.value == 1)
    )


class _Gradient(object):
    """CNTK gives gradients only for weights and inputs, so anything else is made an input."""

    def __init__(self, stand_in, loss, variable):
        # type: (Any, Any, Any) -> None
        self.stand_in, self.source, self.wanted = stand_in, None, variable
        self.loss = cntk.as_composite(_output_of(loss).owner)
        if _gradients_in([self.loss.output]):
            raise NotImplementedError("CNTK has no gradient of a gradient")
        if not isinstance(variable, cntk.variables.Parameter):
            self.source = cntk.alias(variable)
            self.wanted = cntk.input_variable(
                variable.shape, variable.dtype, True, dynamic_axes=variable.dynamic_axes
            )
            inner = variable.output if isinstance(variable, cntk.Function) else variable
            inputs = {each: each for each in self.loss.arguments}  # a clone would have new ones
            inputs[inner] = self.wanted
            self.loss = self.loss.clone("share", inputs)

    def fill(self, feeds):
        # type: (Dict[Any, Any]) -> None
        given = dict(feeds)
        if self.source is not None:
            given[self.wanted] = self.source.eval(_given(self.source.arguments, feeds))
        value = self.loss.grad(_given(self.loss.arguments, given), [self.wanted])
        if has_batch(self.stand_in):
            feeds[self.stand_in] = value
        else:
            self.stand_in.value = numpy.reshape(value, self.stand_in.shape)


@public
class Function(object):
    def __init__(self, inputs, outputs, updates=None, **options):
        # type: (List[Any], List[Any], Any, Any) -> None
        self.placeholders, self.outputs = inputs, [_output_of(each) for each in outputs]
        self.updates = [_as_pair(each) for each in updates or []]
        self.trainer = self._take_optimisers_step()
        fetched = self.outputs + [value for _, value in self.updates]
        self.gradients = [_Gradient(*each) for each in _gradients_in(fetched)]
        self.graph = self.trainer.model if self.trainer else _joined(fetched)
        self.arguments, self.fetched = self.graph.arguments, self.graph.outputs
        nodes = cntk.logging.depth_first_search(self.graph, lambda _: True)
        self.has_dropout = any(getattr(each, "op_name", "") == "Dropout" for each in nodes)

    def _take_optimisers_step(self):
        # type: () -> Any
        """A trainer gets the updates that need no data, if they alone use a loss's gradients."""
        needs_data = [
            bool(cntk.combine([value]).arguments) or x is None for x, value in self.updates
        ]
        step = [pair for pair, is_other in zip(self.updates, needs_data) if not is_other]
        others = [pair for pair, is_other in zip(self.updates, needs_data) if is_other]
        fetched = self.outputs + [value for _, value in others]
        used = _gradients_in([value for _, value in step])
        is_of_weights = all(isinstance(x, cntk.variables.Parameter) for _, _, x in used)
        is_one_for_each = len({x.uid for _, _, x in used}) == len(used)
        is_of_one_loss = len({id(loss) for _, loss, _ in used}) == 1
        if not (is_of_weights and is_one_for_each and is_of_one_loss) or _gradients_in(fetched):
            return None
        loss = _output_of(used[0][1])
        if _gradients_in([loss]):
            raise NotImplementedError("CNTK has no gradient of a gradient")
        assignments = cntk.combine([cntk.assign(*each).output for each in step])
        learner = cntk.cntk_py.universal_learner(
            [x for _, _, x in used], [x for x, _, _ in used], assignments
        )
        self.updates = others
        return cntk.Trainer(_joined([loss] + fetched), (cntk.combine([loss]), None), [learner])

    def _feeds(self, inputs):
        # type: (List[Any]) -> Dict[Any, Any]
        feeds = {}
        for tensor, value in zip(self.placeholders, inputs):
            if hasattr(value, "dtype") and value.dtype not in (numpy.float32, numpy.float64):
                value = value.astype(numpy.float32)
            if tensor is K._LEARNING_PHASE_PLACEHOLDER:
                tensor.value = numpy.asarray(value, tensor.dtype)
            elif ORIGINAL.Function._is_input_shape_compatible(value, tensor):
                feeds[tensor] = value
            else:
                raise ValueError(
                    "CNTK backend: the placeholder has the shape %s, but the input has %s"
                    % (tensor.shape, value.shape)
                )
        return feeds

    def _compute(self, feeds):
        # type: (Dict[Any, Any]) -> Dict[Any, Any]
        for each in self.gradients:
            each.fill(feeds)
        given = _given(self.arguments, feeds)
        if self.trainer:
            return dict(self.trainer.train_minibatch(given, self.fetched)[1])
        # CNTK drops only in a pass whose gradient may follow.
        kept = self.fetched[:1] if self.has_dropout and _is_training() else None
        found = self.graph.forward(given, self.fetched, kept, as_numpy=False)[1]
        return {each: found[each].asarray() for each in self.fetched}

    def __call__(self, inputs):
        # type: (List[Any]) -> List[Any]
        found = self._compute(self._feeds(inputs))
        for target, value in self.updates:
            if target is not None:
                target.value = numpy.reshape(found[value], target.shape).astype(target.dtype)
        return [found[each] for each in self.outputs]
