"""Copies and pickles of a model. Those made together share what their originals share."""

import os
import shutil
import tempfile

import cntk

from . import functions
from .ties import tied, variables_of

MYPY = False
if MYPY:
    from typing import Any, Dict


class _Ties(object):
    """A pickle holds an object once. So all the models in one get the same new dictionary."""

    def __reduce__(self):
        # type: () -> Any
        return dict, ()


_TIES = _Ties()


def _whole(function):
    # type: (Any) -> Any
    return function if function.is_composite else cntk.as_composite(function)


def deep_copy(self, memo):
    # type: (Any, Dict[Any, Any]) -> Any
    whole = _whole(self)
    return tied(whole.clone("clone"), variables_of(whole), memo.setdefault(id(_TIES), {}))


def shallow_copy(self):
    # type: (Any) -> Any
    copy = object.__new__(type(self))
    vars(copy).update(vars(self))
    return copy


def for_pickle(self):
    # type: (Any) -> Any
    """A variable's hash is its address, which tells it from a twin that has the same uid."""
    whole, folder = _whole(self), tempfile.mkdtemp()
    try:
        whole.save(os.path.join(folder, "model"))
        with open(os.path.join(folder, "model"), "rb") as stream:
            saved = stream.read()
    finally:
        shutil.rmtree(folder)
    identities = {each.uid: hash(each) for each in variables_of(whole)}
    return functions.from_bytes, (saved, identities, _TIES)
