"""Makes models that were copied one by one share what their originals share."""

import cntk

MYPY = False
if MYPY:
    from typing import Any, Dict, List


def variables_of(function):
    # type: (Any) -> List[Any]
    """Lists all but those inside blocks, in an order that is the same for a copy."""
    found, seen, waiting = [], set(), list(function.outputs)
    while waiting:
        variable = waiting.pop()
        if variable not in seen:
            seen.add(variable)
            found.append(variable)
            if variable.is_output:
                waiting.extend(variable.owner.inputs + variable.owner.outputs)
    return found


def tied(copy, identities, ties):
    # type: (Any, List[Any], Dict[Any, Any]) -> Any
    """The identities are those of the originals of the copy's variables.

    `ties` has the earlier copy of each, with the model that keeps it alive.
    """
    own = variables_of(copy)
    shared = {new: ties[key][0] for new, key in zip(own, identities) if key in ties}
    root = copy.root_function
    if root.op_name != "Combine" and root.outputs[0] in shared:
        copy = cntk.as_composite(shared[root.outputs[0]].owner, copy.name)
    elif shared:
        kept = {each: each for each in own if each.is_input and each not in shared}
        kept.update(shared)
        copy = copy.clone("share", kept)
    for new, key in zip(variables_of(copy) if shared else own, identities):
        ties.setdefault(key, (new, copy))
    return copy
