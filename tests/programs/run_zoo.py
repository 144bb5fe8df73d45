"""run_zoo.py FOLDER cpu|gpu: prints each saved network's outputs and gradients, or its error."""

import glob
import json
import os
import sys

import cntk
import numpy
from scipy import sparse


def batch_for(variable, random):
    shape = tuple(8 if size < 0 else size for size in variable.shape)

    def drawn(*outer):
        values = random.uniform(-1, 1, outer + shape).astype(variable.dtype)
        return sparse.csr_matrix(values * (values > 0.6)) if variable.is_sparse else values

    return [drawn(length) for length in (3, 1, 5)] if variable.dynamic_axes[1:] else drawn(3)


def flat(arrays):
    return numpy.concatenate([numpy.ravel(each) for each in arrays]).astype(float).tolist()


def both_ways(network):
    random = numpy.random.RandomState(1)
    data = {each: batch_for(each, random) for each in network.arguments}
    outputs = [flat(cntk.combine([each]).eval(own(each, data))) for each in network.outputs]
    gradients = []
    for output in (each for each in network.outputs if each.needs_gradient):
        loss = cntk.reduce_sum(cntk.sin(output))
        dense = [each for each in loss.parameters if each.name != "E"]  # an embedding's is sparse
        try:
            found = loss.grad(own(loss, data), dense)
        except RuntimeError as error:  # hardmax and unpooling have none
            gradients.append(str(error)[:30])
        else:
            gradients += [flat([found[each] if dense[1:] else found]) for each in dense]
    return {"outputs": outputs, "gradients": gradients}


def own(part, data):
    return {each: data[each] for each in cntk.combine([part]).arguments}


def main(folder, device):
    assert cntk.try_set_default_device(cntk.gpu(0) if device == "gpu" else cntk.cpu())
    results = {}
    for path in sorted(glob.glob(folder + "/*.model")):
        try:
            results[os.path.basename(path)] = both_ways(cntk.load_model(path))
        except (RuntimeError, ValueError) as error:
            results[os.path.basename(path)] = {"error": str(error)[:200]}
    print("\n" + json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
