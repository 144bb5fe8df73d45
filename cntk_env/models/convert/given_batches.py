"""The batches of a proof that come from the user's --sample."""

from pathlib import Path
from typing import Any

import numpy

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.interface import Interface
from cntk_env.models.signature import Facts

GIVEN = "given"
LARGEST_BATCH = 32


def _read(path: Path, names: list[str]) -> dict[str, Any]:
    try:
        with numpy.load(path) as archive:
            arrays = dict(archive)
    except Exception as error:  # zipfile, zlib and numpy each have errors of their own
        raise CntkEnvError(
            f"{path} is not an .npz file of plain arrays, as numpy.savez writes it: {error}"
        ) from None
    if others := [name for name, array in arrays.items() if not isinstance(array, numpy.ndarray)]:
        raise CntkEnvError(f"{path} holds {others[0]}, which is not an array")
    if len(arrays) == len(names) == 1:
        return dict(zip(names, arrays.values(), strict=True))
    if lacking := [name for name in names if name not in arrays]:
        raise CntkEnvError(
            f"{path} has no array for {', '.join(lacking)}, only {', '.join(arrays) or 'none'}"
        )
    return arrays


def _are_whole(array: Any, least: int, most: int) -> bool:
    is_numbers = array.dtype.kind in "iuf"
    return is_numbers and bool(((array >= least) & (array <= most) & (array % 1 == 0)).all())


def _checked(path: Path, array: Any, shown: Facts, counts: set[int]) -> Any:
    sizes = zip(shown["shape"], array.shape, strict=False)
    fits = array.ndim == len(shown["shape"]) and all(isinstance(a, str) or a == b for a, b in sizes)
    if not fits or not array.size or array.dtype.kind not in "biuf" or len(counts) > 1:
        raise CntkEnvError(
            f"{path} has {array.dtype} {[*array.shape]} for {shown['name']}, which takes "
            f"numbers of the shape {shown['shape']}, with one batch size for all inputs"
        )
    if "classes" in shown and not _are_whole(array, -1, shown["classes"] - 1):
        raise CntkEnvError(
            f"{path} must have whole numbers from 0 to {shown['classes'] - 1} for {shown['name']}, "
            "or -1 for none"
        )
    return array.astype(shown["dtype"])


def _lengths(path: Path, stored: dict[str, Any], interface: Interface) -> dict[str, Any]:
    """Gives those of each time axis."""
    given: dict[str, Any] = {}
    steps: dict[str, Any] = {}
    for uid, shown in interface.inputs.items():
        if not (axis := interface.time_of(uid)):
            continue
        count, longest = stored[shown["name"]].shape[:2]
        if (steps.setdefault(axis, numpy.full(count, longest)) != longest).any():
            raise CntkEnvError(
                f"{path} has {longest} steps for {shown['name']}, and not for the other sequences"
            )
        if (lengths := stored.get(shown["lengths"])) is None:
            continue
        if lengths.shape != (count,) or not _are_whole(lengths, 1, longest):
            raise CntkEnvError(
                f"{path} must have {count} whole numbers from 1 to {longest} for {shown['lengths']}"
            )
        given[axis] = numpy.minimum(lengths, given.get(axis, longest)).astype("int64")
    return steps | given


def given_batches(path: Path, interface: Interface) -> list[Batch]:
    """Two items are also tried alone, and the first sequences at equal and unequal lengths."""
    stored = _read(path, [shown["name"] for shown in interface.inputs.values()])
    arrays = {uid: stored[shown["name"]] for uid, shown in interface.inputs.items()}
    batched = {uid for uid in arrays if interface.facts[uid]["axes"]}
    counts = {len(arrays[uid]) for uid in batched if arrays[uid].ndim}
    arrays = {uid: _checked(path, x, interface.inputs[uid], counts) for uid, x in arrays.items()}
    lengths, total = _lengths(path, stored, interface), max(counts, default=1)

    def part(start: int, count: int, shortened: Any = lambda each: each) -> Batch:
        items = slice(start, start + count)
        taken = {uid: array[items] if uid in batched else array for uid, array in arrays.items()}
        own = {axis: shortened(each[items]) for axis, each in lengths.items()}
        return Batch(GIVEN, min(count, total - start), taken, own)

    batches = [part(n, 1) for n in range(min(total, 2))]
    batches += [part(n, LARGEST_BATCH) for n in range(0, total, LARGEST_BATCH)]
    if lengths:
        batches.append(part(0, 5, lambda each: numpy.full_like(each, each.min())))
        batches.append(part(0, 5, lambda each: -(-each // numpy.arange(len(each), 0, -1))))
    return batches
