"""Makes safe Python names of those in a model, which may hold any text."""

import builtins
import keyword
import re
import unicodedata

from torch import nn

from cntk_env.models.convert.to_pytorch import helpers

LONGEST = 32
# What the source uses itself, and what linters take for a digit.
IN_USE = {*vars(helpers), *vars(builtins), "self", "load", "Model", "Path", "WEIGHTS"}
IN_USE |= {"l", "I", "O"}
OF_A_MODULE = set(dir(nn.Module()))


def _plain(name: str) -> str:
    """It never starts with an underscore, as the builder's own names do."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    parts = re.findall("[A-Za-z0-9]+", letters)
    while parts[1:] and len("_".join(parts)) > LONGEST:  # the last parts of a path say the most
        del parts[0]
    word = "_".join(parts)[:LONGEST]
    return word if word[:1].isalpha() else f"node_{word}".strip("_")


def for_a_variable(name: str) -> str:
    word = _plain(name)
    return word + "_" * (keyword.iskeyword(word) or word in IN_USE)


def for_a_member(name: str) -> str:
    word = _plain(name)
    return word + "_" * (keyword.iskeyword(word) or word in OF_A_MODULE)
