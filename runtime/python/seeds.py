"""Random operations that were given no seed draw numbers of their own in each place.

CNTK chooses the seed as the operation is made, and copies it whenever a layer is applied or a
function is cloned. So before a network first runs, the later copies in it get other seeds. A seed
that the user gave stays.
"""

import hashlib
import re

import _cntk_py
from cntk import cntk_py

MYPY = False
if MYPY:
    from typing import Any, Dict, List

UIDS = re.compile("(Dropout|RandomDistribution|RandomSample|RandomSampleInclusionFrequency)[0-9]+$")
_is_automatic = {}  # type: Dict[Any, bool]


def _seed_of(function):
    # type: (Any) -> Any
    """The user's seed may equal an automatic one. The settings help to tell the two apart."""
    attributes = dict(_cntk_py.Function_attributes(function))
    settings = [
        attributes.get(key) for key in ("dropoutRate", "randomDistributionArgs", "numSamples")
    ]
    return attributes["rngSeed"], repr(settings)


def noting(original, *arguments):
    # type: (Any, Any) -> Any
    """The last two arguments are the seed and the name."""
    made = original(*arguments)
    is_automatic = arguments[-2] == cntk_py.sentinel_value_for_auto_select_random_seed
    if _is_automatic or is_automatic:
        seed = _seed_of(_cntk_py.Function_root_function(made))
        _is_automatic[seed] = is_automatic and not cntk_py.is_random_seed_fixed()
    return made


def _roots_of(owner):
    # type: (Any) -> List[Any]
    roots = [owner]
    if isinstance(owner, cntk_py.Evaluator):
        roots = [_cntk_py.Evaluator_evaluation_function(owner)]
    if isinstance(owner, cntk_py.Trainer):
        roots += [_cntk_py.Trainer_model(owner), _cntk_py.Trainer_loss_function(owner)]
    return [_cntk_py.Function_root_function(each) for each in roots if each is not None]


def random_functions(owner):
    # type: (Any) -> List[Any]
    """Lists those of a function, an evaluator or a trainer, in the order of their making."""
    seen, found, waiting = set(), [], _roots_of(owner)
    while waiting:
        function = waiting.pop()
        uid = _cntk_py.Function_uid(function)
        if uid in seen:
            continue
        seen.add(uid)
        if _cntk_py.Function_is_block(function):
            waiting.append(_cntk_py.Function_block_root(function))
        elif UIDS.match(uid):
            found.append((len(uid), uid, function))
        inputs = _cntk_py.Function_inputs(function)
        waiting += [_cntk_py.Variable_owner(x) for x in inputs if _cntk_py.Variable_is_output(x)]
    return [function for _, _, function in sorted(found, key=lambda each: each[:2])]


def _untie(functions):
    # type: (List[Any]) -> None
    seeds = [_seed_of(each) for each in functions]
    taken, used = set(seeds), set()
    for function, seed in zip(functions, seeds):
        if seed in used and _is_automatic.get(seed):
            while seed in taken:
                seed = int(hashlib.sha256(str(seed[0]).encode()).hexdigest()[:7], 16), seed[1]
            value = cntk_py.DictionaryValue(cntk_py.SizeTWrapper(seed[0]))
            _cntk_py.Function_set_attribute(function, "rngSeed", value)
            _is_automatic[seed] = True
            taken.add(seed)
        used.add(seed)


def untied(original, owner, *arguments):
    # type: (Any, Any, Any) -> Any
    if _is_automatic and "_is_untied" not in vars(owner):
        _untie(random_functions(owner))
        vars(owner)["_is_untied"] = True
    return original(owner, *arguments)
