"""Gathers what the driver and the machine say. Judging it is verdict.py's job."""

import os
import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cntk_env import catalog
from cntk_env.system import host, process

LIMIT = 20  # seconds; without persistence mode, a healthy driver takes several for each card


@dataclass(frozen=True)
class Card:
    index: int
    name: str
    capability: str
    memory: int

    def __str__(self) -> str:
        return f"{self.name} (compute capability {self.capability}, {self.memory / 2**30:.0f} GiB)"


@dataclass(frozen=True)
class Driver:
    nvml_status: int | None = None  # an nvmlReturn_t; None when the library is missing
    cuda_status: int | None = None  # a CUresult; likewise
    version: str | None = None
    card_count: int = 0  # the hidden ones too
    cards: tuple[Card, ...] = ()
    failure: str | None = None  # the probe hung or crashed
    module_version: str | None = None
    visible_devices: str | None = None
    in_container: bool = False
    place: str = ""  # "wsl" or "kubernetes", where the driver is not this system's to mend

    @property
    def capabilities(self) -> list[str]:
        return [card.capability for card in self.cards]


def _module_version() -> str | None:
    path = Path("/proc/driver/nvidia/version")
    found = path.exists() and re.search(r" (\d+\.\d+(\.\d+)?) ", path.read_text())
    return found[1] if found else None


def in_wsl() -> bool:
    return "microsoft" in platform.release().lower() or os.path.isdir("/usr/lib/wsl/lib")


def _place() -> str:
    if "KUBERNETES_SERVICE_HOST" in os.environ:
        return "kubernetes"
    return "wsl" if in_wsl() else ""


def probe() -> Driver:
    command = [sys.executable, "-E", str(catalog.PACKAGE / "gpu/ask_driver.py")]
    outcome = process.probe(command, process.probe_limit(LIMIT))
    answers: dict[str, Any] = {}
    for report in outcome.reports:
        answers |= report
    answers["cards"] = tuple(Card(*card) for card in answers.get("cards", []))
    return Driver(
        **answers,
        failure=None if outcome.status == 0 else outcome.failure,
        module_version=_module_version(),
        visible_devices=os.environ.get("CUDA_VISIBLE_DEVICES"),
        in_container=host.in_container(),
        place=_place(),
    )
