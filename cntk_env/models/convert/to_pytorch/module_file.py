"""Writes a module's source, and its weights beside it."""

import ast
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy
import torch

from cntk_env import __version__
from cntk_env.models import signature
from cntk_env.models.convert.to_pytorch import helpers
from cntk_env.models.convert.to_pytorch.members import Member, Members, Stored
from cntk_env.models.signature import Facts

# Each goes in if the source has that word.
IMPORTS = {
    "math": "import math",
    "Path": "from pathlib import Path\n",
    "torch": "import torch",
    "nn": "from torch import Tensor, nn",
    "F": "from torch.nn import functional as F",
}
SOURCE = '''"""A CNTK model, as cntk-env {version} has translated it. `load()` gives it.

{signature}
"""

{imports}

WEIGHTS = Path(__file__).with_suffix(".pt")


class Model(nn.Module):
    def __init__(self) -> None:
{members}

    def forward({arguments}) -> {returned}:
{forward}


def load(weights: Path | str = WEIGHTS) -> Model:
    """Gives the model with its weights, in eval mode."""
    model = Model()
    model.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True))
    return model.eval()


{helpers}
'''


def _words(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def _helpers_for(source: str) -> list[str]:
    """Gives the source of those that it calls, and of those that they call."""
    text = Path(helpers.__file__).read_text("utf-8")
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    sources = {node.name: ast.get_source_segment(text, node) or "" for node in functions}
    wanted = [*_words(source) & sources.keys()]
    for name in wanted:  # which grows meanwhile
        wanted += (_words(sources[name]) & sources.keys()).difference(wanted)
    return [each for name, each in sources.items() if name in wanted]


def members_in(forward: list[str], members: Members) -> list[Member]:
    used = set(re.findall(r"\bself\.(\w+)", "\n".join(forward)))
    return [member for name, member in members.by_name.items() if name in used]


def source(
    inputs: list[Facts], outputs: list[Facts], used: list[Member], forward: list[str], dtype: str
) -> str:
    """All names in it have been made identifiers."""

    def indented(lines: Iterable[str]) -> str:
        return "\n".join(" " * 8 + line for line in lines)

    arguments = ["self", *(f"{each['name']}: Tensor" for each in inputs)]
    lengths = [f"{each['lengths']}: Tensor | None = None" for each in inputs if "lengths" in each]
    setting_up = ["super().__init__()", *(member.line for member in used)]
    parts = {
        "version": __version__,
        "signature": "\n".join(
            signature.lines("Inputs", inputs) + signature.lines("Outputs", outputs)
        ),
        "members": indented(setting_up + ["self.double()"] * (dtype == "float64")),
        "arguments": ", ".join(arguments + ["*"] * bool(lengths) + lengths),
        "returned": "tuple[Tensor, ...]" if outputs[1:] else "Tensor",
        "forward": indented(forward),
    }
    parts["helpers"] = "\n\n\n".join(_helpers_for(SOURCE.format(**parts, imports="", helpers="")))
    words = _words(SOURCE.format(**parts, imports=""))
    return SOURCE.format(**parts, imports="\n".join(x for w, x in IMPORTS.items() if w in words))


def save_weights(path: Path, tensors: dict[str, Stored], members: Members, dtype: str) -> None:
    def tensor(stored: Stored) -> torch.Tensor:
        array = stored.arrange(*map(members.array, stored.sources))
        return torch.from_numpy(
            numpy.array(array, "int64" if array.dtype.kind == "i" else dtype, order="C")
        )

    with path.open("wb") as stream:
        torch.save({key: tensor(stored) for key, stored in tensors.items()}, stream)


def lay_out(path: Path) -> None:
    """Gives the source the usual form, with ruff."""
    command = [sys.executable, "-I", "-m", "ruff", "format", "--isolated", "--no-cache", "-"]
    done = subprocess.run(command, input=path.read_bytes(), stdout=subprocess.PIPE, check=True)
    path.write_bytes(done.stdout)
