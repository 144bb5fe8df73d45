"""Convolution, pooling and batch normalisation: cuDNN's work, which FeedForwardNet never uses."""

import cntk
import numpy

MYPY = False
if MYPY:
    from typing import Any, Dict

EPSILON = 1e-4
_random = numpy.random.RandomState(0)
IMAGES = _random.randn(4, 3, 12, 12).astype("float32")
KERNELS = _random.randn(8, 3, 3, 3).astype("float32")
SCALE, BIAS, MEAN, VARIANCE = _random.uniform(0.5, 2, (4, 3)).astype("float32")


def by_cntk(device):
    # type: (Any) -> Dict[str, Any]
    x = cntk.input_variable(IMAGES.shape[1:])
    kernels, scale, bias, mean, variance = (
        cntk.constant(value, device=device) for value in (KERNELS, SCALE, BIAS, MEAN, VARIANCE)
    )
    layers = {
        "convolution": cntk.convolution(kernels, x, auto_padding=[False]),
        "pooling": cntk.pooling(x, cntk.MAX_POOLING, (2, 2), (2, 2)),
        "batch normalisation": cntk.batch_normalization(
            x,
            scale,
            bias,
            mean,
            variance,
            spatial=True,
            epsilon=EPSILON,
            running_count=cntk.constant(1, device=device),
            use_cudnn_engine=device != cntk.cpu(),
        ),
    }
    return {name: layer.eval({x: IMAGES}, device=device) for name, layer in layers.items()}


def by_numpy():
    # type: () -> Dict[str, Any]
    scale, bias, mean, variance = (v[:, None, None] for v in (SCALE, BIAS, MEAN, VARIANCE))
    return {
        "convolution": sum(
            numpy.einsum("nchw,kc->nkhw", IMAGES[:, :, i : i + 10, j : j + 10], KERNELS[:, :, i, j])
            for i in range(3)
            for j in range(3)
        ),
        "pooling": IMAGES.reshape(4, 3, 6, 2, 6, 2).max(axis=(3, 5)),
        "batch normalisation": (IMAGES - mean) / numpy.sqrt(variance + EPSILON) * scale + bias,
    }


def differences(device):
    # type: (Any) -> Dict[str, float]
    """How far each layer is off: a GPU's from the CPU's, the CPU's from numpy's. NaN stays NaN."""
    found = by_cntk(device)
    expected = by_numpy() if device == cntk.cpu() else by_cntk(cntk.cpu())
    return {
        name: float(abs(found[name] - right).max() / abs(right).max())
        for name, right in expected.items()
    }
