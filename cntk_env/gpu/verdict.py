"""Whether a CNTK release can use a GPU here, and if not, the one cause."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from packaging.version import Version

from cntk_env import catalog
from cntk_env.catalog import Release
from cntk_env.gpu.driver import Card, Driver
from cntk_env.system import host

NVML_DRIVER_NOT_LOADED, NVML_NO_PERMISSION, NVML_VERSION_MISMATCH = 9, 4, 18
CUDA_NO_DEVICE, CUDA_INVALID_DEVICE, CUDA_DRIVER_MISMATCH = 100, 101, 803

ONLY_SIMULATED = (
    "The bridge to CUDA 12 and 13 has run only in simulation. "
    "`cntk-env check --device gpu --thorough` is the proof that it computes rightly on your card."
)

Fit = Literal["native", "compiled", "other-release", "too-old"]


@dataclass(frozen=True)
class Verdict:
    cause: str
    message: str
    fix: str | None = None
    card: Card | None = None  # the one to train on
    better_cuda: str | None = None  # one that suits this machine, where the present one does not

    @property
    def needs_compiling(self) -> bool:
        return self.cause == "compiled"


@cache
def _causes() -> Any:
    return catalog.read_yaml(Path(__file__).with_name("causes.yaml"))


def _because(key: str, usable: Card | None = None, **facts: object) -> Verdict:
    """The key is that of causes.yaml: the cause, and after a slash, which of its wordings."""
    texts = (_causes()[key].get(part, "") for part in ("message", "fix"))
    message, fix = ((t if isinstance(t, str) else t[host.PLATFORM]).format(**facts) for t in texts)
    return Verdict(key.partition("/")[0], message, fix or None, usable)


def fit(card: Card, release: Release) -> Fit:
    capability, newest = Version(card.capability), next(iter(catalog.releases().values()))
    if capability < Version(release.oldest_capability):
        return "too-old"
    if capability <= Version(release.native_capability):
        return "native"
    return "compiled" if release.name == newest.name else "other-release"


def judge_card(card: Card, release: Release) -> Verdict:
    cause, newest = fit(card, release), next(iter(catalog.releases()))
    usable = card if cause in ("native", "compiled") else None
    bridge = catalog.release_with(release.name, catalog.cudas(release.name)[-1])
    key = "compiled/bridge" if cause == "compiled" and fit(card, bridge) == "native" else cause
    return _because(key, usable, card=card, release=release, other=newest, bridge=bridge)


def judge_driver(driver: Driver, release: Release) -> Verdict | None:
    """Finds what is wrong before any card is looked at."""
    nvml, cuda = driver.nvml_status, driver.cuda_status
    is_old = driver.version and _too_old(driver, release)
    older = [n for n, r in catalog.releases().items() if r.is_packaged and not _too_old(driver, r)]
    faults = {  # the first that holds is the cause
        "driver-stuck": driver.failure,
        "driver-mismatch": nvml == NVML_VERSION_MISMATCH or cuda == CUDA_DRIVER_MISMATCH,
        "container": cuda is None and driver.in_container,
        "no-driver": cuda is None,
        "no-driver/nvml": nvml is None,
        "driver-not-loaded": nvml == NVML_DRIVER_NOT_LOADED,
        "no-permission": nvml == NVML_NO_PERMISSION,
        "driver-old/bridged": is_old and release.is_bridged,
        "driver-old/other-release": is_old and older,
        "driver-old": is_old,
        "driver-error": nvml or cuda not in (0, CUDA_NO_DEVICE, CUDA_INVALID_DEVICE),
        "hidden": not driver.cards and driver.visible_devices is not None,
        "no-card": not driver.cards,
    }
    cause = next((cause for cause, holds in faults.items() if holds), None)
    module = f" ({driver.module_version})" if driver.module_version else ""
    facts = {"driver": driver, "release": release, "module": module}
    if not cause:
        return None
    found = _because(cause, None, other=next(iter(older), None), **facts)
    local = _causes()["places"].get(driver.place, {})
    if cause.removesuffix("/bridged") in local.get("causes", ()):
        return replace(found, message=f"{found.message}. {local['advice']}", fix=local["fix"])
    return found


def _too_old(driver: Driver, release: Release) -> bool:
    return Version(driver.version or "0") < Version(release.minimum_driver)


def _cards_served(driver: Driver, release: Release) -> int:
    is_usable = not judge_driver(driver, release)
    return sum(is_usable and fit(card, release) == "native" for card in driver.cards)


def suited(driver: Driver, name: str) -> Release:
    """Gives the release the CUDA that serves most cards here. Of equals, its own comes first."""
    choices = [catalog.release_with(name, cuda) for cuda in catalog.cudas(name)]
    return max(choices, key=lambda release: _cards_served(driver, release))


def judge(driver: Driver, release: Release) -> Verdict:
    """Returns the driver's fault, or else the verdict on the card that suits the release best."""
    ranking = ["native", "compiled", "other-release", "too-old"]
    found = judge_driver(driver, release) or min(
        (judge_card(card, release) for card in driver.cards), key=lambda v: ranking.index(v.cause)
    )
    best = suited(driver, release.name)
    is_better = _cards_served(driver, best) > _cards_served(driver, release)
    return replace(found, better_cuda=best.cuda) if is_better else found


def choose_release(driver: Driver, names: list[str]) -> tuple[str, Verdict]:
    """Picks the first of these releases that can use a GPU here; failing that, the first."""
    verdicts = {name: judge(driver, suited(driver, name)) for name in names}
    name = next((name for name in names if verdicts[name].card), names[0])
    return name, verdicts[name]
