"""Builds the packages that the channel lacks, side by side where they do not need each other."""

import re
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.catalog.records import Source
from cntk_env.channel import colleague, recipes, registration, sources, steps
from cntk_env.channel.recipes import Target
from cntk_env.channel.steps import Step
from cntk_env.channel.store import Store
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import LINUX_64, files, host, trees
from cntk_env.system.progress import say, step

MAX_JOBS = 4


def build(home: LockedHome, wanted: Iterable[tuple[str, Variant]]) -> list[Target]:
    """Returns what it had to build."""
    graph = recipes.plan(wanted)
    store = Store(home / "channel")
    store.prepare()
    colleague.take(home, store, [target for target in graph if not store.current(target)])
    missing = [target for target in graph if not store.current(target)]
    if missing:
        say(f"Packages to build: {len(missing)}. Logs are in {home / 'logs'}")
        with _work_folder(home) as work:
            toolchain.ensure(home)
            _Builder(home, store, work, missing).run(graph)
    registration.renew(home)
    return missing


@contextmanager
def _work_folder(home: LockedHome) -> Iterator[Path]:
    trees.delete(home / "work")  # what a killed build left
    (home / "work").mkdir(exist_ok=True)
    # On Linux, conda-build writes its folder's path, unquoted, into scripts.
    plain = host.PLATFORM != LINUX_64 or re.fullmatch(r"[\w./-]+", str(home.path), re.ASCII)
    with tempfile.TemporaryDirectory(prefix="cntk-", dir=home / "work" if plain else None) as name:
        yield Path(name)


class _Builder:
    def __init__(self, home: LockedHome, store: Store, work: Path, missing: list[Target]) -> None:
        self.home, self.store, self.work, self.missing = home, store, work, missing
        self.source_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        for name, folder in recipes.OWN_SOURCES.items():
            recipes.copy_tree(folder, work / name)

    def run(self, graph: dict[Target, set[Target]]) -> None:
        waits_for = steps.order(graph, self.missing)
        order = TopologicalSorter(waits_for)
        order.prepare()
        jobs = min(host.processors() + 1, MAX_JOBS)  # conda-build waits a good deal
        ready: list[Step] = []
        running: dict[Future[None], Step] = {}
        started = 0
        with ThreadPoolExecutor(jobs) as pool:
            while order.is_active():
                # Those that others wait for go first.
                ready += order.get_ready()
                ready.sort(key=lambda each: (steps.depth(waits_for, each), str(each.target)))
                while ready and len(running) < jobs:
                    chosen = ready.pop()
                    title = f"Testing {chosen.target}"
                    if chosen.builds:
                        started += 1
                        title = f"[{started}/{len(self.missing)}] Building {chosen.target}"
                    running[pool.submit(self._take, chosen, title)] = chosen
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    future.result()
                    order.done(running.pop(future))

    def _prepare(self, target: Target, folder: Path) -> None:
        with ThreadPoolExecutor(MAX_JOBS) as pool:
            list(pool.map(self._fetch, target.sources))
        variant = target.variant | {
            "source_cache": (self.home / "sources").as_uri(),
            **{name: (self.work / name).as_posix() for name in recipes.OWN_SOURCES},
            "build_key": target.key,
            "build_number": str(self.store.next_number(target)),
        }
        files.write_json(folder / "variant.yaml", {name: [v] for name, v in variant.items()})
        recipes.stage(target, folder / "recipe")

    def _fetch(self, source: Source) -> None:
        with self.source_locks[source.file]:
            sources.fetch(self.home, source)

    def _take(self, chosen: Step, title: str) -> None:
        target, folder = chosen.target, self.work / chosen.target.key
        if chosen.builds:
            self._prepare(target, folder)
        job = {
            "channel": str(self.store.path),
            "platform": target.platform,
            "build": chosen.builds,
            "finish": chosen.finishes,
            "unpack": target.unpack,
            "native_requirements": chosen.requirements,
            "foreign_requirements": target.requirement_sets[1:2] * (target.platform != LINUX_64),
        }
        files.write_json(folder / "job.json", job)
        with step(title):
            log = self.home.new_log(str(target).replace(" ", "-") + "-test" * (not chosen.builds))
            arguments = [toolchain.WORKERS / "run_conda_build.py", folder / "job.json"]
            toolchain.run(self.home, arguments, log, f"build {target}")
        if chosen.finishes:
            trees.delete(folder)
