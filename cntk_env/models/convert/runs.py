"""Runs batches in CNTK. Each run gives an array for each value that is asked."""

import json
from collections.abc import Sequence
from typing import Any

import numpy

from cntk_env.errors import CntkEnvError
from cntk_env.models.reference import Reference

Run = dict[str, Any]  # by the value's uid


def in_cntk(
    reference: Reference,
    model: str,
    uids: Sequence[str],
    batches: list[dict[str, Any]],
    gradients_of: Sequence[str] = (),
) -> list[Run | str]:
    """For a batch that CNTK refuses, it gives the reason.

    With some outputs named last, it gives the gradient of the sum of their sines for each uid.
    """
    folder, names = reference.folder, [f"batch{number}" for number in range(len(batches))]
    (folder / "wanted.json").write_text(json.dumps([[*uids], [*gradients_of]]))
    for name, batch in zip(names, batches, strict=True):
        numpy.savez(folder / f"{name}.in.npz", **batch)

    def is_answered(name: str) -> bool:
        return (folder / f"{name}.out.npz").exists() or (folder / f"{name}.refused").exists()

    while waiting := [name for name in names if not is_answered(name)]:
        try:
            reference.ask("evaluate", model, *waiting)
        except CntkEnvError as error:  # some inputs make CNTK crash
            for name in [name for name in waiting if not is_answered(name)][:1]:
                (folder / f"{name}.refused").write_text(str(error), "utf-8")

    runs: list[Run | str] = []
    for name in names:
        if (answer := folder / f"{name}.refused").exists():
            runs.append(answer.read_text("utf-8"))
        else:
            with numpy.load(answer := folder / f"{name}.out.npz") as archive:
                runs.append({uid: archive[f"arr_{n}"] for n, uid in enumerate(uids)})
        answer.unlink()
    return runs
