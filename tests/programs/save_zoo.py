"""save_zoo.py FOLDER [ZOO.py]: saves each network, with seeded weights of a useful size."""

import json
import os
import runpy
import sys

import cntk
import numpy

OUR_ZOO = os.path.join(os.path.dirname(__file__), "zoo.py")


def give_weights(network, random):
    for each in network.parameters:
        spread = 0.5 / max(1.0, numpy.prod(each.shape) / 30.0) ** 0.25
        each.value = numpy.asarray(random.normal(0, spread, each.shape), each.dtype)
    for each in network.constants:
        if (
            each.name.startswith("aggregate_") and each.shape
        ):  # as if batch normalisation had trained
            each.value = random.uniform(0.5, 1.5, each.shape).astype(each.dtype)


def main(folder, zoo=OUR_ZOO):
    cntk.try_set_default_device(cntk.cpu())
    builders = runpy.run_path(zoo)["ZOO"]
    for name, build in builders.items():
        network = build()
        give_weights(network, numpy.random.RandomState(0))
        network.save(os.path.join(folder, name + ".model"))
    print(json.dumps(list(builders)))


if __name__ == "__main__":
    main(*sys.argv[1:])
