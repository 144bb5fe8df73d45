"""The checks that every row of the table gets. Each raises if CNTK and the reference disagree."""

import pickle

import cntk
import numpy
from rows import BATCH, SAMPLE, SEQUENCE
from scipy import sparse

STEP = 1e-7  # of the finite differences


def require_close(what, found, right, allowed):
    found, right = numpy.asarray(found, float), numpy.asarray(right, float)
    # CNTK gives a single number the shape () or (1,), and pads shapes in the same way.
    assert found.squeeze().shape == right.squeeze().shape, "%s has the shape %s, not %s" % (
        what,
        found.shape,
        right.shape,
    )
    worst = abs(found.squeeze() - right.squeeze()).max()
    assert worst <= allowed * max(1, abs(right).max()), "%s is off by %g" % (what, worst)


class Trial(object):
    """One network of a case. Its data are lists with a sample, or a sequence, for each input."""

    def __init__(self, case, random, dtype, as_sequences=False, is_sparse=False, is_free=False):
        self.case, self.random, self.dtype = case, random, dtype
        self.allowed = 2e-4 if dtype == numpy.float32 else 2e-6
        self.in_time = [
            (as_sequences or case.sees == SEQUENCE) and x.is_sequence is not False
            for x in case.inputs
        ]
        self.variables = []
        for number, (given, in_time) in enumerate(zip(case.inputs, self.in_time)):
            make = cntk.sequence.input_variable if in_time else cntk.input_variable
            shape = (cntk.FreeDimension,) + given.shape[1:] if is_free else given.shape
            sparse_here = is_sparse and given.can_be_sparse
            learns = bool(case.gradient) and given.has_gradient and not sparse_here
            self.variables.append(make(shape, dtype, learns, sparse_here, name="input%d" % number))
        self.leak = 0
        with cntk.default_options(dtype=dtype):
            self.network = self._build()
        self.weights = {
            each.name: self.rounded(random.standard_normal(each.shape) / 2)
            for each in self.network.parameters
        }
        for each in self.network.parameters:
            each.value = self.weights[each.name].astype(dtype)

    def _build(self):
        """Half of the time the first input has other users, whose gradients must add up."""
        first = self.variables[0]
        if (
            self.case.sees != SAMPLE
            or self.case.is_summed
            or not first.needs_gradient
            or self.random.rand() < 0.5
        ):
            return cntk.combine([self.case.build(*self.variables)])
        shared, self.leak = (first * 1).output, 1
        result = self.case.build(shared, *self.variables[1:])
        return cntk.reduce_sum(cntk.sin(shared)) + result + cntk.reduce_sum(cntk.cos(shared))

    @staticmethod
    def rounded(values):
        return numpy.asarray(values, "float32").astype(float)

    def draw(self, growth=0):
        lengths = self.random.permutation([2, 3, 5, 7])[: self.random.randint(3, 5)]
        self.data = []
        for given, in_time in zip(self.case.inputs, self.in_time):
            shape = (given.shape[0] + growth,) + given.shape[1:] if growth else given.shape
            if in_time:
                self.data.append(
                    [self.rounded(given.draw(self.random, (n,) + shape)) for n in lengths]
                )
            else:
                self.data.append(
                    [self.rounded(x) for x in given.draw(self.random, (len(lengths),) + shape)]
                )

    def expected(self, data, weights, formula):
        """Gives an array for each sample or sequence, or else one for the whole batch."""

        def of_one(*values):
            result = numpy.asarray(formula(*values, **weights), float)
            return (
                result + (numpy.sin(values[0]) + numpy.cos(values[0])).sum()
                if self.leak
                else result
            )

        if self.case.sees == BATCH and self.in_time[0]:
            ends = numpy.cumsum([len(each) for each in data[0]])
            return numpy.split(of_one(*map(numpy.concatenate, data)), ends[:-1])
        if self.case.sees == BATCH:
            return list(numpy.atleast_1d(of_one(*map(numpy.array, data))))
        if self.case.sees == SAMPLE and self.in_time[0]:
            results = [numpy.array([of_one(*step) for step in zip(*each)]) for each in zip(*data)]
        else:
            results = [of_one(*each) for each in zip(*data)]
        return [sum(map(numpy.sum, results))] if self.case.is_summed else results

    def feed(self, network):
        def converted(variable, values):
            values = [each.astype(self.dtype) for each in values]
            if len(variable.dynamic_axes) > 1:
                return list(map(sparse.csr_matrix, values)) if variable.is_sparse else values
            return (
                sparse.csr_matrix(numpy.array(values))
                if variable.is_sparse
                else numpy.array(values)
            )

        return {x: converted(x, self.data[int(x.name[5:])]) for x in network.arguments}

    def check_values(self, network=None):
        network = network or self.network
        kept = set(network.outputs) if self.case.training else None
        found = network.forward(self.feed(network), network.outputs, kept)[1][network.output]
        right = self.expected(self.data, self.weights, self.case.reference)
        found = found if network.output.dynamic_axes else [found]
        assert len(found) == len(right), "there are %d results, not %d" % (len(found), len(right))
        for one, other in zip(found, right):
            require_close("a value", one, other, self.allowed)
        return found

    def check_gradients(self, shapes):
        """Along a random direction in each input, and in each parameter."""
        network, output = self.network, self.network.output
        wanted = [x for x in network.arguments if x.needs_gradient] + list(network.parameters)
        above = [self.rounded(self.random.standard_normal(shape)) for shape in shapes]
        given = [each.astype(self.dtype) for each in above]
        given = given if len(output.dynamic_axes) > 1 else numpy.array(given)
        given = given if output.dynamic_axes else given.reshape(output.shape)
        for _ in range(2):  # the second pass finds the first one's numbers in the buffers
            state, _ = network.forward(self.feed(network), [output], {output})
            found = network.backward(state, {output: given}, set(wanted), as_numpy=False)
        formula = self.case.reference if self.case.gradient is True else self.case.gradient

        def score(data, weights):
            return sum(
                a.ravel().dot(y.ravel())
                for a, y in zip(above, self.expected(data, weights, formula))
            )

        for variable in wanted:
            if variable.is_parameter:
                values, gradients = (
                    [self.weights[variable.name]],
                    [as_dense(found[variable], variable)],
                )
            else:
                values, gradients = (
                    self.data[int(variable.name[5:])],
                    found[variable].as_sequences(variable),
                )
            directions, scores = [self.random.standard_normal(each.shape) for each in values], []
            for step in (STEP, -STEP):
                moved = [value + step * direction for value, direction in zip(values, directions)]
                data = [
                    moved if x.name == variable.name else old
                    for x, old in zip(self.variables, self.data)
                ]
                changed = {variable.name: moved[0]} if variable.is_parameter else {}
                scores.append(score(data, dict(self.weights, **changed)))
            terms = [numpy.ravel(one) * other.ravel() for one, other in zip(gradients, directions)]
            size = max(1, sum(abs(each).sum() for each in terms) / 4)
            slope = (scores[0] - scores[1]) / (2 * STEP)
            require_close(
                "the gradient of " + variable.name,
                sum(map(numpy.sum, terms)) / size,
                slope / size,
                self.allowed,
            )

    def check(self, growth=0):
        self.draw(growth)
        found = self.check_values()
        if self.case.gradient and self.network.output.needs_gradient:
            self.check_gradients([numpy.shape(each) for each in found])


def as_dense(gradient, parameter):
    """Only a learner can read a sparse gradient."""
    if not gradient.is_sparse:
        return gradient.data.asarray()
    copy = cntk.parameter(parameter.shape, 0, parameter.dtype)
    cntk.sgd([copy], 1).update({copy: gradient.data}, 1)
    return -copy.value


def in_float32(case, random):
    Trial(case, random, numpy.float32).check()


def in_float64(case, random):
    if case.takes_float64:
        Trial(case, random, numpy.float64).check()


def on_sequences(case, random):
    if case.sees != SEQUENCE and case.takes_sequences:
        Trial(case, random, numpy.float32, as_sequences=True).check()


def on_sparse_input(case, random):
    for as_sequences in (False, True) * any(each.can_be_sparse for each in case.inputs):
        Trial(case, random, numpy.float32, as_sequences, is_sparse=True).check()


def at_a_second_size(case, random):
    if case.free:
        trial = Trial(case, random, numpy.float32, is_free=True)
        for growth in (0, 2, 1):
            trial.check(growth)


def after_saving(case, random):
    trial = Trial(case, random, numpy.float32)
    trial.draw()
    trial.check_values(pickle.loads(pickle.dumps(trial.network)))


ALL = [in_float32, in_float64, on_sequences, on_sparse_input, at_a_second_size, after_saving]
