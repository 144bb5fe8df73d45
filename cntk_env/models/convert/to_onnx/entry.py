"""What export.py calls. to_pytorch/entry.py has the same functions."""

from pathlib import Path
from typing import Any

from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.proof import Proof
from cntk_env.models.convert.to_onnx.builder import Builder
from cntk_env.models.convert.to_onnx.whole_network import Translation
from cntk_env.models.network import Network


def interface_of(network: Network, described: Any, job: dict[str, Any]) -> Interface:
    return Interface(network, described, job["ids"], job["no_time"])


def translate(network: Network, interface: Interface, job: dict[str, Any]) -> Translation:
    return Translation(network, interface, Builder(job["opset"]))


def prove_more(passed: Proof, path: Path, runnable: Network) -> dict[str, Any]:
    """A file that only predicts needs no more proof than that of its values."""
    return {}
