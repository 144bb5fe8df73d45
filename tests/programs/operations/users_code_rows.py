"""A user's own function gives what the same built-in operations give, inside a loop too."""

import cntk
import numpy
from cntk import layers
from rows import SEQUENCE, Case, pick, row


class Gated(cntk.ops.functions.UserFunction):
    """It computes tanh(state) * weights + step."""

    def __init__(self, state, weights, step, name=""):
        options = {"as_numpy": True, "attributes": {"of": "a test"}, "name": name}
        cntk.ops.functions.UserFunction.__init__(self, [state, weights, step], **options)

    def infer_outputs(self):
        step = self.inputs[2]
        return [cntk.output_variable(step.shape, step.dtype, step.dynamic_axes)]

    def forward(self, arguments, device=None, outputs_to_retain=None):
        state, step, weights = arguments[0], arguments[-1], self.inputs[1].as_parameter().value
        bent = [numpy.tanh(each) for each in state]
        return (bent, weights), [a * weights + b for a, b in zip(bent, step)]

    def backward(self, kept, above, variables):
        bent, weights = kept
        gradients = [
            [g * weights * (1 - b * b) for g, b in zip(above, bent)],
            sum((g * b).sum(0) for g, b in zip(above, bent)),
            list(above),
        ]
        variables.update(pair for pair in zip(self.inputs, gradients) if pair[0] in variables)

    def clone(self, inputs):
        return Gated(*inputs)

    @staticmethod
    def deserialize(inputs, name, state):
        return Gated(*inputs)


@row("layers.Recurrence")
def of_a_users_function(random):
    goes_backwards, is_read_outside = pick(random, False, True), pick(random, False, True)

    def reference(x, W):
        states = [0 * W]
        for step in x[::-1] if goes_backwards else x:
            states.append(numpy.tanh(states[-1]) * W + numpy.sin(step))
        return numpy.array(
            states[:0:-1] if goes_backwards else states[1:]
        ) + is_read_outside * numpy.sin(x)

    def build(x):
        weights, steps = cntk.parameter(3, dtype=x.dtype, name="W"), cntk.sin(x)
        cell = layers.Recurrence(
            lambda state, step: cntk.user_function(Gated(state, weights, step)),
            goes_backwards,
            cntk.constant(0, dtype=x.dtype),
        )
        return cell(steps) + steps if is_read_outside else cell(steps)

    return Case([(3,)], build, reference, SEQUENCE)


class Doubled(cntk.ops.functions.UserFunction):
    """It gets CNTK's own values, and not arrays."""

    def __init__(self, operand, name=""):
        cntk.ops.functions.UserFunction.__init__(self, [operand], as_numpy=False, name=name)

    def infer_outputs(self):
        (operand,) = self.inputs
        return [cntk.output_variable(operand.shape, operand.dtype, operand.dynamic_axes)]

    def forward(self, value, device=None, outputs_to_retain=None):
        return None, self._doubled(value)

    def backward(self, state, above):
        return self._doubled(above)

    @staticmethod
    def _doubled(value):
        return cntk.Value(2 * cntk.cntk_py.Value.data(value).to_ndarray())

    @staticmethod
    def deserialize(inputs, name, state):
        return Doubled(*inputs)


@row("layers.Recurrence")
def of_a_users_function_on_values(random):
    def reference(x):
        return [sum(2 ** (end - at + 1) * x[at] for at in range(end + 1)) for end in range(len(x))]

    def build(x):
        start = cntk.constant(0, dtype=x.dtype)
        return layers.Recurrence(
            lambda state, step: cntk.user_function(Doubled(state + step)), initial_state=start
        )(x)

    return Case([(3,)], build, reference, SEQUENCE)
