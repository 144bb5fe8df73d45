"""Proves that a module trains as the model did: each weight and input must get CNTK's gradient."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import torch

from cntk_env.errors import CntkEnvError
from cntk_env.models import lean
from cntk_env.models.convert import comparison, runs
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.indices import special_uses
from cntk_env.models.convert.to_pytorch import running
from cntk_env.models.convert.to_pytorch.differentiable import for_gradients
from cntk_env.models.convert.to_pytorch.whole_network import Translation
from cntk_env.models.convert.trials import ADVICE
from cntk_env.models.network import PARAMETER, Network
from cntk_env.models.reference import Reference

BATCHES = 2
# A gradient that is truly 0, as that of a bias before a batch normalisation, comes out as noise. So
# each counts as at least this part of the largest one, and as at least this much.
LEAST_PART, LEAST = 1e-6, 1e-12
LARGEST = 1e30  # CNTK's gradient of the logarithm of a negative number is beyond this


@dataclass(frozen=True)
class Gradients:
    translation: Translation
    path: Path
    tolerance: float

    @property
    def outputs(self) -> list[str]:
        """CNTK's gradient of a loss holds only for true labels, which random ones are not."""
        interface = self.translation.interface
        return lean.predictions(self.translation.network, interface.facts) or [*interface.outputs]

    @property
    def inputs(self) -> list[str]:
        """Ids, indices and flags have no gradient."""
        special, shown = special_uses(self.translation.network), self.translation.interface.inputs
        return [uid for uid in shown if uid not in special and "classes" not in shown[uid]]

    def _in_pytorch(self, batch: Batch) -> dict[str, Any]:
        """Gives them by the names of the inputs and the keys of the parameters."""
        interface, model = self.translation.interface, running.load(self.path).double().train()
        for layer in model.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.eval()
        fed = running.tensors_of(batch, interface)
        fed = {name: x.double() if x.is_floating_point() else x for name, x in fed.items()}
        wanted = {f"the weights {key}": x for key, x in model.named_parameters()}
        for name in (interface.inputs[uid]["name"] for uid in self.inputs):
            wanted[f"the input {name}"] = fed[name].requires_grad_()
        found = dict(zip(interface.outputs, running.outputs(model, fed), strict=True))
        total: Any = sum(found[uid].sin().sum() for uid in self.outputs)
        if total.requires_grad:
            total.backward()
        return {
            what: (x.grad if x.grad is not None else x * 0).detach().numpy()
            for what, x in wanted.items()
        }

    def _expected(self, right: runs.Run, found: dict[str, Any], batch: Batch) -> dict[str, Any]:
        """Arranges CNTK's gradients as the module's. Weights that it lacks must have none."""
        interface, expected, held = self.translation.interface, {}, set(self.inputs)
        arrays = self.translation.members.array
        for key, stored in self.translation.tensors[self.path].items():
            if stored.trains:
                # CNTK gives a bare 0 for weights that no gradient reaches.
                parts = (numpy.broadcast_to(right[x], arrays(x).shape) for x in stored.sources)
                expected[f"the weights {key}"] = stored.arrange(*parts)
                held.update(stored.sources)
        for uid in self.inputs:
            what = f"the input {interface.inputs[uid]['name']}"
            is_padded = bool(batch.lengths and interface.time_of(uid))
            fitted = comparison.fitted(right[uid], found[what], is_padded)
            expected[what] = fitted if right[uid].any() else numpy.zeros_like(found[what])
        return expected | {f"the weights {x}": right[x] for x in right if x not in held}

    def _compare(self, right: runs.Run, batch: Batch) -> None:
        with running.failures_named():
            found = self._in_pytorch(batch)
        expected = self._expected(right, found, batch)
        least = max(LEAST_PART * comparison.largest_of(expected.values()), LEAST)
        for what in reversed(expected | found):  # the last layer is nearest to a fault
            ours, theirs = found.get(what), expected.get(what)
            ours = numpy.zeros_like(theirs) if ours is None else ours
            theirs = numpy.zeros_like(ours) if theirs is None else theirs
            difference = comparison.difference(ours, theirs)
            if difference > (
                allowed := self.tolerance * max(comparison.largest_of([theirs]), least)
            ):
                raise CntkEnvError(
                    f"nothing was written: on {batch.kind} inputs, the gradient of {what} differs "
                    f"from CNTK's by {difference:.1e}, where --tolerance {self.tolerance:g} allows "
                    f"{allowed:.1e}"
                )

    def prove(self, reference: Reference, runnable: Network, batches: list[Batch]) -> int:
        """The network is an equal one that CNTK can run. Returns how many gradients it compared."""
        interface = self.translation.interface
        uids = [each["uid"] for each in runnable.of_kind(PARAMETER)] + self.inputs
        model = reference.write(for_gradients(runnable, self.inputs), "differentiable")
        # Statistics need several items, and padding is the harder case.
        waiting = sorted(batches, key=lambda x: (x.count < 3, not x.lengths))
        proved, reason = 0, "they are not finite"
        while waiting and proved < BATCHES:
            chosen, waiting = waiting[: BATCHES - proved], waiting[BATCHES - proved :]
            fed = [batch.for_cntk(interface) for batch in chosen]
            answers = runs.in_cntk(reference, model, uids, fed, gradients_of=self.outputs)
            for batch, right in zip(chosen, answers, strict=True):
                if isinstance(right, str):
                    reason = right
                elif all((abs(array) < LARGEST).all() for array in right.values()):
                    self._compare(right, batch)
                    proved += 1
        if not proved:
            raise CntkEnvError(
                f"CNTK itself gives no gradients, so they cannot be proved: {reason}\n{ADVICE}"
            )
        return len(self.inputs) + sum(
            x.trains for x in self.translation.tensors[self.path].values()
        )
