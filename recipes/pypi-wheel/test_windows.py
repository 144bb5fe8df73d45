"""The package works, its compiled part too."""

import os

name = os.environ["PKG_NAME"]
if name == "numpy":
    import numpy

    assert numpy.linalg.solve(numpy.eye(2) * 2, [2, 4]).tolist() == [1, 2]
elif name == "scipy":
    import scipy.sparse

    assert (scipy.sparse.eye(2).tocsr() * [1, 2]).tolist() == [1, 2]
elif name == "setuptools":
    import pkg_resources

    assert pkg_resources.get_distribution(name).version == os.environ["PKG_VERSION"]
elif name == "enum34":
    import enum

    assert enum.Enum("Device", "cpu gpu")(2).name == "gpu"
elif name == "h5py":
    import h5py

    with h5py.File("a.h5", "w") as stored:
        stored["numbers"] = [1, 2]
        assert list(stored["numbers"]) == [1, 2]
else:
    import yaml

    assert yaml.load("a: [1]", yaml.CSafeLoader) == {"a": [1]}
