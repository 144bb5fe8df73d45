"""Timing commands side by side."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

Command = Sequence[str | Path]


def output(command: Command, env: Mapping[str, str] | None = None) -> str:
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def seconds(command: Command, env: Mapping[str, str] | None = None) -> float:
    start = time.perf_counter()
    output(command, env)
    return time.perf_counter() - start


def best_of(rounds: int, *commands: Command) -> list[float]:
    """In turns, so that a change in the machine's load hits them all."""
    table = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*table, strict=True)]


def _memory(session: int) -> int:
    """Proportional set sizes, so that shared pages count once."""
    total = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((folder / "stat").read_text().rpartition(")")[2].split()[3]) == session:
                total += int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total * 1024


def seconds_and_peak(command: Command, env: Mapping[str, str]) -> tuple[float, int]:
    start, peak = time.perf_counter(), 0
    child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, start_new_session=True)
    while child.poll() is None:
        peak = max(peak, _memory(child.pid))
        time.sleep(0.5)
    if child.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peak


def megabytes(*folders: Path) -> int:
    """Files that are linked to each other count once."""
    return int(output(["du", "-smc", *folders]).splitlines()[-1].split()[0])


def row(work: str, ours: float, against: str, theirs: float, unit: str = "s") -> None:
    ratio = ours / theirs
    verdict = f"{ratio:.2f}x as much" if ratio >= 1 else f"{1 / ratio:.2f}x less"
    print(f"{work}: {ours:.4g} {unit}; {against}: {theirs:.4g} {unit}; {verdict}", flush=True)
