"""Hardware that the test machine lacks."""

from pathlib import Path

from support import compile_library, run

SOURCE = Path(__file__).with_name("driver.c")
CARDS = {
    "C2070": ("Tesla C2070", 2, 0, 5376),
    "GT710": ("GeForce GT 710", 3, 5, 981),
    "K80": ("Tesla K80", 3, 7, 11441),
    "P100": ("Tesla P100-PCIE-16GB", 6, 0, 16280),
    "V100": ("Tesla V100-SXM2-16GB", 7, 0, 16160),
    "RTX2070": ("GeForce RTX 2070", 7, 5, 7982),
    "A100": ("NVIDIA A100-SXM4-40GB", 8, 0, 40536),
    "H100": ("NVIDIA H100 80GB HBM3", 9, 0, 81559),
}
MISMATCHED = {"nvml": 18, "cuda": 803}
NOT_LOADED = {"nvml": 9, "cuda": 100}


def _flags(cards, version, nvml=0, cuda=0, fault=None):
    table = ",".join('{{"{}",{},{},{}}}'.format(*CARDS[card]) for card in cards)
    flags = [f"-DCARDS={table}", f'-DVERSION="{version}"', f"-DNVML_INIT={nvml}"]
    return [*flags, f"-DCUDA_INIT={cuda}", *([f"-D{fault}"] if fault else [])]


def windows_driver(compiler, path, *cards, version="472.12", **faults):
    run(
        compiler, "-shared", "-static-libgcc", SOURCE, "-o", path, *_flags(cards, version, **faults)
    )


def driver(folder, *cards, version="470.256.02", **faults):
    """Installs a driver in the folder, under NVIDIA's file names. Returns the variables to set."""
    source, flags = SOURCE.read_text(), _flags(cards, version, **faults)
    for name in ("libnvidia-ml.so", "libcuda.so"):
        compile_library(folder / f"{name}.{version}", source, f"-Wl,-soname,{name}.1", *flags)
        (folder / f"{name}.1").symlink_to(f"{name}.{version}")
    return {"LD_LIBRARY_PATH": str(folder)}
