"""What both sides of the benchmark of networks do alike."""

import time
from typing import Any, Callable, List

# The others learn by SGD with momentum.
WITH_ADAM = ["unet", "conv1d", "gan", "atari", "policy", "table", "dropout_mlp", "attention"]
WITH_ADAM += ["short_series", "long_series"]


def best_seconds(action: Callable[[], Any]) -> float:
    """It runs at least 15 times, and for at least half a second."""
    times: List[float] = []
    end = time.perf_counter() + 0.5
    while len(times) < 15 or time.perf_counter() < end:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)
