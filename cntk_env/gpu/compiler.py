"""Compiles the PTX inside CNTK's libraries for one kind of card, with a progress bar."""

import struct
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from cntk_env import catalog
from cntk_env.errors import CntkEnvError
from cntk_env.system import host, process
from cntk_env.system.progress import Bar

HEADER, ENTRY = struct.Struct("<IHHQ"), struct.Struct("<HHIQ12xI")
PTX, VOLTA = 1, 70  # the newest PTX that CNTK has
WORKER = catalog.PACKAGE / "gpu/compile_kernels.py"
REGISTERS = 64  # CNTK launches up to 1,024 threads in a block, and a block has 65,536 registers
LIMIT, MAX_JOBS = 3600, 4
BYTES_A_SECOND = 60_000  # a first guess for the bar: the compiler does not say how far it is


def _modules(library: Path) -> Iterator[tuple[str, bytes]]:
    """Gives each fat binary's name, as the bridge's cudart.c works it out, and its PTX alone."""
    from elftools.elf.elffile import ELFFile

    with library.open("rb") as stream:
        data, at = ELFFile(stream).get_section_by_name(".nv_fatbin").data(), 0
    while at < len(data):
        magic, version, header_size, contents = HEADER.unpack_from(data, at)
        at, end = at + header_size, at + header_size + contents
        while at < end:
            kind, _, entry_size, contents, capability = ENTRY.unpack_from(data, at)
            entry, at = data[at : at + entry_size + contents], at + entry_size + contents
            if (kind, capability) == (PTX, VOLTA):
                total = sum(memoryview(entry[entry_size:]).cast("Q")) % 2**64
                yield f"{total:016x}", HEADER.pack(magic, version, HEADER.size, len(entry)) + entry


def _nvidias(libraries: Path, name: str) -> Path:
    """Finds it where conda puts it, or where NVIDIA's wheels do."""
    for place in ("", "python*/site-packages/nvidia/*/lib/"):
        for path in libraries.glob(place + name):
            return path
    raise CntkEnvError(f"{libraries} lacks {name}, which compiles CNTK; run `cntk-env doctor`")


def compile_into(folder: Path, cntk_libraries: Path, cuda: str, capability: str) -> None:
    libraries = cntk_libraries.parent.parent
    tools = [_nvidias(libraries, f"lib{name}.so.{cuda}") for name in ("nvJitLink", "nvfatbin")]
    worker: list[str | Path] = [sys.executable, "-E", WORKER, *tools, str(REGISTERS)]
    found = [path for part in ("Core", "Math") for path in cntk_libraries.glob(f"libCntk.{part}-*")]
    sources = dict(module for path in found for module in _modules(path))
    started: dict[str, float] = {}
    took: dict[str, float] = {}

    def compile_one(name: str) -> None:
        source, started[name] = folder / name, time.monotonic()
        source.write_bytes(sources[name])
        outcome = process.probe([*worker, capability, source, folder / f"{name}.fatbin"], LIMIT)
        if outcome.status != 0:
            raise CntkEnvError(f"compiling CNTK for capability {capability} {outcome.failure}")
        source.unlink()
        took[name] = time.monotonic() - started[name]

    def fraction() -> float:
        size = {name: len(source) for name, source in sources.items()}
        speeds = [size[name] / took[name] for name in list(took) if took[name] > 3]
        speed, now = min(speeds, default=BYTES_A_SECOND), time.monotonic()
        guessed = {n: min(0.98 * size[n], speed * (now - started[n])) for n in list(started)}
        return sum(size[n] if n in took else guessed[n] for n in guessed) / sum(size.values())

    pool, bar, shown = ThreadPoolExecutor(min(host.processors(), MAX_JOBS)), Bar(), 0.0
    try:
        jobs = [
            pool.submit(compile_one, n) for n in sorted(sources, key=lambda n: -len(sources[n]))
        ]
        while wait(jobs, timeout=0.5).not_done:
            bar.show(shown := min(max(shown, fraction()), 0.99))
        for job in jobs:
            job.result()
        bar.show(1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        process.stop_probes()
