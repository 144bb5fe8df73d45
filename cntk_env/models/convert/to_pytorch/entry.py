"""What export.py calls. to_onnx/entry.py has the same functions."""

from pathlib import Path
from typing import Any

from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.proof import Proof
from cntk_env.models.convert.to_pytorch import identifiers
from cntk_env.models.convert.to_pytorch.gradients import Gradients
from cntk_env.models.convert.to_pytorch.whole_network import Translation, computed_in
from cntk_env.models.network import Network


def interface_of(network: Network, described: Any, job: dict[str, Any]) -> Interface:
    interface = Interface(
        network, described, job["ids"], job["no_time"], identifiers.for_a_variable
    )
    interface.compute_in(computed_in(interface))
    return interface


def translate(network: Network, interface: Interface, job: dict[str, Any]) -> Translation:
    return Translation(network, interface)


def prove_more(passed: Proof, path: Path, runnable: Network) -> dict[str, Any]:
    """The runnable network is an equal one that CNTK can run on a CPU."""
    assert isinstance(passed.translation, Translation)
    gradients = Gradients(passed.translation, path, passed.tolerance)
    batches = [trial.batch for trial in passed.trials]
    return {"gradients": gradients.prove(passed.reference, runnable, batches)}
