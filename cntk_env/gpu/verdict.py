"""Whether a CNTK release can use a GPU here, and if not, the one cause."""

from dataclasses import dataclass
from typing import Literal

from cntk_env import catalog, host, shell
from cntk_env.catalog import Release, numbers
from cntk_env.gpu.driver import Card, Driver

NVML_DRIVER_NOT_LOADED, NVML_NO_PERMISSION, NVML_VERSION_MISMATCH = 9, 4, 18
CUDA_NO_DEVICE, CUDA_INVALID_DEVICE, CUDA_DRIVER_MISMATCH = 100, 101, 803
if host.WINDOWS:
    INSTALL_DRIVER = "start https://www.nvidia.com/drivers"
    CUDA_LIBRARY, NVML_LIBRARY = "nvcuda.dll", "nvml.dll in System32 or NVIDIA Corporation\\NVSMI"
    READ_LOG, REBOOT = "eventvwr /c:System", "shutdown /r"
    LOAD_DRIVER = SEE_DEVICES = "devmgmt.msc"
    NO_CARDS = "-1"  # an empty variable is an unset one there
else:
    INSTALL_DRIVER = "sudo apt install nvidia-driver"
    CUDA_LIBRARY, NVML_LIBRARY = "libcuda.so.1", "libnvidia-ml.so.1"
    READ_LOG, REBOOT = "sudo dmesg | grep -i -e nvrm -e xid", "sudo reboot"
    LOAD_DRIVER, SEE_DEVICES = "sudo modprobe nvidia", "ls -l /dev/nvidia*"
    NO_CARDS = ""

Fit = Literal["native", "compiled", "other-release", "too-old"]


@dataclass(frozen=True)
class Verdict:
    cause: str
    message: str
    fix: str | None = None
    card: Card | None = None  # the one to train on

    @property
    def needs_compiling(self) -> bool:
        return self.cause == "compiled"


def fit(card: Card, release: Release) -> Fit:
    capability, newest = numbers(card.capability), next(iter(catalog.releases().values()))
    if capability < numbers(release.oldest_capability):
        return "too-old"
    if capability <= numbers(release.native_capability):
        return "native"
    return "compiled" if release.cuda == newest.cuda else "other-release"


def judge_card(card: Card, release: Release) -> Verdict:
    newest = next(iter(catalog.releases()))
    match fit(card, release):
        case "native":
            return Verdict("native", str(card), card=card)
        case "compiled":
            return Verdict(
                "compiled",
                f"{card} is newer than CUDA {release.cuda}. It runs only by just-in-time "
                "compilation, which can take half an hour the first time and can give wrong "
                "numbers, so verify them against the CPU",
                card=card,
            )
        case "other-release":
            return Verdict(
                "other-release",
                f"{card} is too new for CNTK {release.name}'s CUDA {release.cuda} "
                f"(CUBLAS failure 13); use CNTK {newest}",
                f"cntk-env create --gpu --cntk {newest} -n cntk-{newest}",
            )
        case "too-old":
            return Verdict(
                "too-old",
                f"{card} is unsupported: CNTK needs {release.oldest_capability} or later",
            )


def judge_driver(driver: Driver, release: Release) -> Verdict | None:
    """What is wrong before any card is looked at."""
    if driver.failure:
        return Verdict(
            "driver-stuck",
            f"the NVIDIA driver {driver.failure}; it needs reloading, or a reboot",
            READ_LOG,
        )
    if driver.nvml_status == NVML_VERSION_MISMATCH or driver.cuda_status == CUDA_DRIVER_MISMATCH:
        module = f" ({driver.module_version})" if driver.module_version else ""
        return Verdict(
            "driver-mismatch",
            f"the NVIDIA kernel module{module} and the driver's libraries are of different "
            "versions, as after an upgrade without a reboot",
            REBOOT,
        )
    if driver.nvml_status is None or driver.cuda_status is None:
        if driver.in_container and driver.cuda_status is None:
            return Verdict(
                "container",
                "this container was started without the GPU, or without its compute capability",
                "docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility IMAGE",
            )
        absent = CUDA_LIBRARY if driver.cuda_status is None else NVML_LIBRARY
        return Verdict("no-driver", f"no NVIDIA driver is installed (no {absent})", INSTALL_DRIVER)
    if driver.nvml_status == NVML_DRIVER_NOT_LOADED:
        return Verdict("driver-not-loaded", "the NVIDIA kernel module is not loaded", LOAD_DRIVER)
    if driver.nvml_status == NVML_NO_PERMISSION:
        return Verdict("no-permission", "this user may not open the GPU", SEE_DEVICES)
    if driver.version and _too_old(driver, release):
        packaged = (r for r in catalog.releases().values() if r.is_packaged)
        older = [r.name for r in packaged if not _too_old(driver, r)]
        return Verdict(
            "driver-old",
            f"the NVIDIA driver {driver.version} is below {release.minimum_driver}, which CNTK "
            f"{release.name} needs; upgrade it" + (f", or use CNTK {older[0]}" if older else ""),
            f"cntk-env create --gpu --cntk {older[0]} -n cntk-{older[0]}"
            if older
            else INSTALL_DRIVER,
        )
    if driver.nvml_status or driver.cuda_status not in (0, CUDA_NO_DEVICE, CUDA_INVALID_DEVICE):
        return Verdict(
            "driver-error",
            f"the NVIDIA driver does not start (NVML error {driver.nvml_status}, "
            f"CUDA error {driver.cuda_status})",
            "nvidia-smi",
        )
    if not driver.cards:
        if driver.visible_devices is not None:
            return Verdict(
                "hidden",
                "every GPU is hidden on purpose, by "
                f"CUDA_VISIBLE_DEVICES={driver.visible_devices!r}",
                shell.unset("CUDA_VISIBLE_DEVICES"),
            )
        return Verdict("no-card", "the NVIDIA driver finds no GPU", "nvidia-smi")
    return None


def _too_old(driver: Driver, release: Release) -> bool:
    return numbers(driver.version or "0") < numbers(release.minimum_driver)


def judge(driver: Driver, release: Release) -> Verdict:
    """The driver's fault, or else the verdict on the card that suits the release best."""
    ranking = ["native", "compiled", "other-release", "too-old"]
    return judge_driver(driver, release) or min(
        (judge_card(card, release) for card in driver.cards), key=lambda v: ranking.index(v.cause)
    )


def choose_release(driver: Driver, names: list[str]) -> tuple[str, Verdict]:
    """The first of these releases that can use a GPU here; failing that, the first."""
    verdicts = {name: judge(driver, catalog.releases()[name]) for name in names}
    name = next((name for name in names if verdicts[name].card), names[0])
    return name, verdicts[name]
