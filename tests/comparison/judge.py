"""Judges one draw: by the wheel or, where the docs list a difference, by a reference."""

import cases  # noqa: F401  (it registers them)
import drawing
import numpy
import references

from comparison.likeness import difference, is_error


def _between_results(operation, found, right, is_reference):
    """A gradient adds up over a whole batch, and rounds accordingly."""
    if is_error(found) or is_error(right) or "crash" in right:
        return difference(found, right)
    if is_reference:
        found = {key: value for key, value in found.items() if key != "file"}
    if found.keys() != right.keys():
        return f"it gives {sorted(found)}, not {sorted(right)}"
    count = max(numpy.size(x) for x in [*found.values(), *(b[1][0] for b in operation.batches)])
    for key in found:
        closeness = operation.closeness if key.startswith("y") else None
        floor = 1 + count**0.5 / 10
        if why := difference(found[key], right[key], closeness, operation.looseness, floor):
            return f"{key}: {why}"
    return None


def _of_an_operation(draw, operation, found, wheels):
    if is_error(found) and is_error(wheels) and not difference(found, wheels):
        return None  # ours may always refuse as the wheel does
    if draw.refusal:
        is_refused = is_error(found) and draw.refusal in found["message"]
        return None if is_refused else f"it should be refused with '{draw.refusal}': {found!r:.300}"
    if not draw.rows:
        return _between_results(operation, found, wheels, is_reference=False)
    # Where both give the same numbers, both may be wrong.
    return _between_results(operation, found, references.run(operation), is_reference=True)


def _of_a_program(ours, wheels):
    found, right = ours["seen"], ours["right"]
    if is_error(found):
        return f"the case itself fails: {ours['notes']['traceback']}"
    if ours["rows"] and (is_error(wheels) or "crash" in wheels):
        wheels = {}
    return difference(found, wheels | right)


def verdict(name, seed, release, ours, wheels):
    """Returns what is wrong with our observation, or None."""
    case = drawing.CASES[name]
    if "crash" in ours["seen"]:
        why = f"ours crashes or hangs, with status {ours['seen']['crash']}"
    elif case.kind == "operation":
        draw = drawing.Draw(name, seed, release)
        why = _of_an_operation(draw, case.function(draw), ours["seen"], wheels["seen"])
    else:
        why = _of_a_program(ours, wheels["seen"])
    return (
        why
        and f"{why}\n    rows: {ours.get('rows')}\n    {ours.get('notes') or wheels.get('notes')}"
    )
