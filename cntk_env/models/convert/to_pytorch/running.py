"""Runs a module that has been written, as its owner would."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.interface import Interface

SUMS = {"linear", "matmul", "batch_norm", "sum", "mean", "logsumexp"}
SUMS |= {f"{kind}{axes}d" for kind in ("conv", "conv_transpose", "avg_pool") for axes in (1, 2, 3)}
CURVES = {"exp", "log", "sigmoid", "tanh", "softmax", "log_softmax", "softplus", "pow", "elu"}
RECURRENT = {"lstm", "gru", "rnn_tanh", "rnn_relu"}


class Shaken(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """It changes what goes into a sum, and what comes out of a curve, by that part of itself."""

    def __init__(self, amount: float) -> None:
        super().__init__()
        self.amount, self.chance = amount, torch.Generator().manual_seed(0)

    def _shaken(self, x: Any) -> Any:
        return x * torch.empty_like(x).normal_(1, self.amount, generator=self.chance)

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = function.__name__.strip("_")
        if name in SUMS | RECURRENT and args[0].is_floating_point():
            # Whole numbers add up exactly, and may be counts or indices.
            args = (
                torch.where(args[0] == args[0].floor(), args[0], self._shaken(args[0])),
                *args[1:],
            )
        result = function(*args, **(kwargs or {}))
        if name in RECURRENT:
            return (self._shaken(result[0]), *result[1:])
        return self._shaken(result) if name in CURVES else result


@contextmanager
def failures_named() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError) as error:
        reason = str(error).partition("\n")[0]
        raise CntkEnvError(f"PyTorch cannot run the converted model: {reason}") from None


def load(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location("exported", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.load()


def tensors_of(batch: Batch, interface: Interface) -> dict[str, Any]:
    return {name: torch.tensor(array) for name, array in batch.by_name(interface).items()}


def outputs(model: Any, tensors: dict[str, Any]) -> tuple[Any, ...]:
    found = model(**tensors)
    return found if isinstance(found, tuple) else (found,)
