"""The batches that CNTK and ONNX are compared on. Each maps an input's uid to an array."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy

from cntk_env.errors import CntkEnvError
from cntk_env.models.network import Function, Network
from cntk_env.models.signature import Facts

Batch = dict[str, Any]
# Each is tried only if CNTK takes too few of those before: a model may need a certain size.
# They are the batch's size, the sequences' length, and the free sizes.
ROUNDS = [
    [(1, 1, 8), (5, 4, 11), (1, 7, 13), (5, 7, 10)],
    [(1, 16, 33), (3, 21, 40)],
    [(1, 64, 96), (2, 70, 128)],
    [(1, 5, 224), (2, 3, 256)],
]
PASS_ON = {"Reshape", "Slice", "NoOp", "Cast", "TransposeAxes", "Squeeze", "ReconcileDynamicAxis"}
PASS_ON |= {"StopGradient", "Splice", "UnpackSequenceOp", "PastValue", "FutureValue"}
# The operands that take only certain numbers, by operation and place.
SPECIAL = {("OneHotOp", 0), ("Gather", 0), ("ROIPooling", 1), ("Where", 0), ("ToSequenceOp", 1)}
LARGEST_BATCH = 32


def _special_users(network: Network) -> dict[str, Function]:
    found = {}
    for function in network.primitives:
        waiting = [
            uid
            for place, uid in enumerate(network.operands(function))
            if (function.op, place) in SPECIAL
        ]
        while waiting:
            uid = waiting.pop()
            if uid not in found:
                found[uid], maker = function, network.maker(uid)
                if maker and maker.op in PASS_ON:
                    waiting += network.operands(maker)[: None if maker.op == "Splice" else 1]
    return found


class RandomBatches:
    def __init__(self, network: Network, facts: dict[str, Facts], inputs: list[Facts]) -> None:
        self.network, self.facts, self.inputs = network, facts, inputs
        self.users, self.random = _special_users(network), numpy.random.default_rng(0)

    def _first_size(self, function: Function, operand: int, otherwise: int) -> int:
        uid = self.network.operands(function)[operand]
        array = self.network.array(uid)
        return int(array.shape[-1] if array else self.facts[uid]["shape"][0] or otherwise)

    def _values(self, facts: Facts, shape: list[int], free: int) -> Any:
        random, user = self.random, self.users.get(facts["uid"])
        if facts["is_sparse"]:  # one word in each row, and a few more numbers
            values = numpy.zeros(shape, "float32")
            for amount in (0.5, 1):
                numpy.put_along_axis(
                    values, random.integers(shape[-1], size=(*shape[:-1], 1)), amount, -1
                )
            return values
        if not user:
            return random.standard_normal(shape)
        if user.op == "OneHotOp":
            return random.integers(user.attributes["numClass"], size=shape)
        if user.op == "Gather":
            return random.integers(self._first_size(user, 1, free), size=shape)
        if user.op == "ToSequenceOp":
            longest = self._first_size(user, 0, free)
            return numpy.where(
                numpy.arange(shape[0]).reshape(-1, *[1] * len(shape[1:])),
                random.integers(1, longest + 1, shape),
                longest,
            )
        if user.op == "Where":  # CNTK takes no empty sequence
            flags = random.integers(2, size=shape)
            flags[(slice(None), 0)[: len(facts["axes"])]] = 1
            return flags
        image = self.facts[self.network.operands(user)[0]]["shape"]
        side = min(size or free for size in image[-2:]) / user.attributes.get("spatialScale", 1)
        corners = random.uniform(0, side - 1, (numpy.prod(shape) // 4, 2, 2))
        return numpy.sort(corners, axis=1).reshape(shape)

    def batch(self, count: int, length: int, free: int, vary: bool) -> Batch:
        """To vary means that each kind of sequence and each free axis gets a size of its own."""
        times = [*dict.fromkeys(axis for facts in self.inputs for axis in facts["axes"][1:])]
        made = {}
        for facts in self.inputs:
            lead = [count][: len(facts["axes"])] + [
                length + vary * times.index(x) for x in facts["axes"][1:]
            ]
            shape = [
                size or free + vary * place for place, size in enumerate(facts["shape"][::-1])
            ][::-1]
            made[facts["uid"]] = numpy.asarray(
                self._values(facts, lead + shape, free), facts["dtype"]
            )
        return made

    def rounds(self) -> Iterator[list[Batch]]:
        for sizes in ROUNDS:
            for vary in (True, False):
                batches = [self.batch(*each, vary) for each in sizes]
                yield [
                    *{str([x.shape for x in batch.values()]): batch for batch in batches}.values()
                ]


def _read(path: Path, shown: list[Facts]) -> list[Any]:
    try:
        with numpy.load(path) as archive:
            arrays = dict(archive)
    except Exception as error:  # zipfile, zlib and numpy each have errors of their own
        raise CntkEnvError(
            f"{path} is not an .npz file of plain arrays, as numpy.savez writes it: {error}"
        ) from None
    if others := [name for name, array in arrays.items() if not isinstance(array, numpy.ndarray)]:
        raise CntkEnvError(f"{path} holds {others[0]}, which is not an array")
    names = [each["name"] for each in shown]
    if len(arrays) == len(names) == 1:
        return [*arrays.values()]
    if lacking := [name for name in names if name not in arrays]:
        raise CntkEnvError(
            f"{path} has no array for {', '.join(lacking)}, only {', '.join(arrays) or 'none'}"
        )
    return [arrays[name] for name in names]


def given_batches(path: Path, inputs: list[Facts], shown: list[Facts]) -> list[Batch]:
    """The first item is also tried alone, and with half its length."""
    arrays = _read(path, shown)
    counts = {
        len(array)
        for array, facts in zip(arrays, inputs, strict=True)
        if facts["axes"] and array.ndim
    }
    for array, each in zip(arrays, shown, strict=True):
        sizes = zip(each["shape"], array.shape, strict=False)
        fits = array.ndim == len(each["shape"]) and all(
            isinstance(a, str) or a == b for a, b in sizes
        )
        if not fits or not array.size or array.dtype.kind not in "biuf" or len(counts) > 1:
            raise CntkEnvError(
                f"{path} has {array.dtype} {[*array.shape]} for {each['name']}, which takes "
                f"numbers of the shape {each['shape']}, with one batch size for all inputs"
            )

    def part(items: slice, halved: bool = False) -> Batch:
        made = {}
        for array, facts in zip(arrays, inputs, strict=True):
            steps = slice((array.shape[1] + 1) // 2 if halved and facts["axes"][1:] else None)
            made[facts["uid"]] = array[(items, steps)[: len(facts["axes"])]].astype(facts["dtype"])
        return made

    starts = range(0, max(counts, default=1), LARGEST_BATCH)
    return [
        part(slice(1)),
        part(slice(1), True),
        *(part(slice(n, n + LARGEST_BATCH)) for n in starts),
    ]
