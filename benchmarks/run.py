"""Measures cntk-env against its alternatives, side by side. Name benchmarks to run only those."""

import argparse
import os
import shutil
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from bench import TOOL, Bench
from exporting import exporting, modules
from measure import Command, best_of, megabytes, output, row, seconds, seconds_and_peak
from networks import clones, networks
from training import changing_sizes, guards
from users_data import readers, untidy_files

from cntk_env.catalog import Variant
from cntk_env.channel import recipes, sources
from cntk_env.state import toolchain
from cntk_env.state.home import Home
from cntk_env.system import host

PROGRAMS = Path(__file__).parent / "programs"


def importing(bench: Bench) -> None:
    python = bench.ours / "bin/python"
    ours, wheel, base = best_of(
        15,
        [python, "-c", "import cntk"],
        [*bench.wheel, "-c", "import cntk"],
        [python, "-c", "import numpy, scipy.sparse"],
    )
    row("import cntk", ours, "import numpy, scipy.sparse", base)
    row("the wheel's import cntk", wheel, "import numpy, scipy.sparse", base)


def doctor(bench: Bench) -> None:
    prefix = bench.ours
    ours, condas, check = best_of(
        3,
        [prefix / "bin/cntk-env", "doctor", "-p", prefix],
        [bench.home / "toolchain" / "bin/conda", "doctor", "-p", prefix],
        [prefix / "bin/python", prefix / "lib/cntk/python/cntk_check/feedforward.py", "cpu"],
    )
    row("doctor", ours, "conda doctor and FeedForwardNet", condas + check)


def activation(bench: Bench) -> None:
    loop = 'export CONDA_PREFIX=$1; for _ in {1..200}; do . "$2"; done'
    hooks = (bench.ours / "etc/conda/activate.d/cntk.sh", Path(os.devnull))
    ours, empty = best_of(
        3, *(["bash", "-c", loop, "-", str(bench.ours), str(hook)] for hook in hooks)
    )
    hook = 'eval "$("$1" shell.bash hook)"; for _ in {1..5}; do conda activate "$2"; done'
    (condas,) = best_of(2, ["bash", "-c", hook, "-", bench.conda, bench.ours])
    row("a later activation's hook", (ours - empty) * 5, "conda activate", condas * 200, "ms")


def plugin(bench: Bench) -> None:
    """Timed inside the process: it is less than the noise of a whole conda command."""
    runs = [
        output([bench.conda.with_name("python"), PROGRAMS / "plugin.py"]).split() for _ in range(7)
    ]
    ours, condas = (min(map(float, column)) * 1000 for column in zip(*runs, strict=True))
    row("loading conda-cntk", ours, "loading conda", condas, "ms")


def warm_create(bench: Bench) -> None:
    _ = bench.ours
    times: list[list[float]] = [[], []]
    for _round in range(3):
        for column, specs in zip(
            times, (["cntk-cpu-stack=2.7"], ["numpy", "scipy", "ipykernel"]), strict=True
        ):
            start = time.perf_counter()
            prefix = bench.install("warm", "python=3.6", *specs)
            column.append(time.perf_counter() - start)
            shutil.rmtree(prefix)
    row("warm install", min(times[0]), "python, numpy, scipy and ipykernel", min(times[1]))
    (whole,) = best_of(1, [TOOL, "create", "--cpu", "--no-kernel", "-p", bench.folder / "warm"])
    output([TOOL, "remove", "-p", bench.folder / "warm"])
    print(f"warm create, with its check: {whole:.1f} s")


def _fetch_and_unpack(unlocked: Home, variant: Variant) -> None:
    targets = recipes.plan([(variant.stack, variant)])
    with unlocked.locked() as home:
        toolchain.ensure(home)
        for source in {source for target in targets for source in target.sources}:
            sources.fetch(home, source)
            opener = zipfile.ZipFile if source.file.endswith(".whl") else tarfile.open
            with opener(home / "sources" / source.file) as archive:
                archive.extractall(home / "work" / source.file)


def cold_create(bench: Bench) -> None:
    start = time.perf_counter()
    _fetch_and_unpack(Home(bench.folder / "inputs"), Variant("2.7", "3.6", "cpu"))
    inputs = time.perf_counter() - start
    for device in ("cpu", "gpu"):
        home = bench.folder / f"cold-{device}"
        variables = os.environ | {"CNTK_ENV_HOME": str(home), "HOME": str(bench.folder)}
        create: Command = [TOOL, "create", f"--{device}", "--no-kernel", "-p"]
        taken, peak = seconds_and_peak([*create, home / "first"], variables)
        first = megabytes(home / "first")
        print(f"cold create, {device}: {taken:.0f} s, peak memory {peak / 1e9:.2f} GB; ", end="")
        channel = megabytes(home / "channel")
        print(f"environment {first} MB, channel {channel} MB, all {megabytes(home)} MB")
        if device == "cpu":
            row("cold create", taken, "installing conda-build, fetching and unpacking", inputs)
        else:
            output([*create, home / "second", "--python", "2.7"], variables)
            added = megabytes(home / "first", home / "second") - first
            row("a second Python", added, "the first", first, "MB")
        shutil.rmtree(home)


def second_user(bench: Bench) -> None:
    _ = bench.ours
    home = bench.folder / "second"
    variables = os.environ | {"CNTK_ENV_HOME": str(home), "HOME": str(bench.folder)}
    create: Command = [TOOL, "create", "--cpu", "--no-kernel", "-p"]
    first = seconds([TOOL, "channel", "use", bench.home.path], variables)
    first += seconds([*create, bench.folder / "first"], variables)
    warm = seconds([*create, bench.folder / "again"], variables)
    row("from nothing with `channel use`", first, "a warm create", warm)
    before = megabytes(home)
    output([TOOL, "clean"], variables)
    row("the state folder after `clean`", megabytes(home), "before", before, "MB")


ALL: list[Callable[[Bench], None]] = [
    *(networks, clones, changing_sizes, guards, importing, readers, untidy_files),
    *(doctor, activation, plugin),
    *(warm_create, cold_create, second_user, exporting, modules),
]


def main() -> None:
    known = {benchmark.__name__: benchmark for benchmark in ALL}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or list(known)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(known)}")
    info = host.cpu_info()
    sets = [flag for flag in ("avx2", "avx512f") if flag in info["flags"].split()]
    print(f"{info['model name']}, {len(os.sched_getaffinity(0))} processors, {' '.join(sets)}")
    with tempfile.TemporaryDirectory(dir=Home.locate().claim().path) as folder:
        bench = Bench(Path(folder))
        for name in names:
            known[name](bench)


if __name__ == "__main__":
    main()
