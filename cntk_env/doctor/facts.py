"""Gathers what the checks judge, each fact when it is first asked for.

The slow ones are futures. A failure in one is the crash of the checks that read it.
"""

import os
from concurrent.futures import Executor, Future
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cntk_env import catalog
from cntk_env.check import training
from cntk_env.doctor.damage import Damage, find_damage
from cntk_env.environments import source_link
from cntk_env.environments.base import Environment
from cntk_env.gpu.driver import Driver
from cntk_env.gpu.driver import probe as probe_driver
from cntk_env.gpu.verdict import Verdict
from cntk_env.system import host, process
from cntk_env.system.protocol import Command

if TYPE_CHECKING:  # each system's package has only its own binary reader
    from cntk_env.system.dlls import Loader
    from cntk_env.system.linker import Linker

IMPORT_LIMIT, RANKS_LIMIT = 60, 20


class Facts:
    def __init__(self, environment: Environment, pool: Executor) -> None:
        self.environment, self.prefix, self._pool = environment, environment.prefix, pool
        self.release = catalog.nearest_release(environment.release, environment.cuda)
        self.is_active = any(
            os.path.realpath(os.environ.get(name) or "/") == os.path.realpath(self.prefix)
            for name in ("CONDA_PREFIX", "VIRTUAL_ENV")
        )
        self.hooks, activated = environment.activated_variables()
        self.variables = self._variables(activated)

    def _variables(self, variables: dict[str, str]) -> dict[str, str]:
        """Works out the variables that the user's programs get."""
        if self.is_active or self.hooks.status != 0:
            return dict(os.environ)
        # Without activation, which is how this user may well run it, ours does not come first.
        ours = str(self.environment.library_folders[0])
        entries = variables.get("LD_LIBRARY_PATH", "").split(":")
        return variables | {"LD_LIBRARY_PATH": ":".join(e for e in entries if e != ours)}

    def _probe(self, command: Command, limit: float, **more: str) -> process.Outcome:
        return process.probe(command, process.probe_limit(limit), self.variables | more)

    @cached_property
    def driver(self) -> Future[Driver]:
        return self._pool.submit(probe_driver if self.environment.device == "gpu" else Driver)

    @cached_property
    def choice(self) -> Future[Verdict]:
        found = self.driver
        return self._pool.submit(lambda: training.choose(self.environment, "auto", found.result()))

    @cached_property
    def trained(self) -> Future[process.Outcome | None]:
        """The outcome is None if the driver is stuck."""
        found, choice = self.driver, self.choice
        train = partial(training.train, self.environment, patient=False)
        return self._pool.submit(lambda: None if found.result().failure else train(choice.result()))

    @cached_property
    def imported(self) -> Future[process.Outcome]:
        choice = self.choice
        run = partial(self._probe, self.environment.command("probe.py"), IMPORT_LIMIT)
        return self._pool.submit(lambda: run(**training.visibility(choice.result())))

    @cached_property
    def bridge(self) -> Future[process.Outcome | None]:
        """The outcome is None if the environment has no bridge."""
        command = self.environment.command("load_bridge.py", self.environment.library_folders[0])
        is_bridged = self.release.is_bridged
        return self._pool.submit(lambda: self._probe(command, IMPORT_LIMIT) if is_bridged else None)

    @cached_property
    def ranks(self) -> Future[process.Outcome]:
        options = ["--allow-run-as-root", "--oversubscribe", "--host", "localhost", "-n", "2"]
        command = [str(self.prefix / "bin/mpiexec"), *options, "/bin/sh", "-c", "exit"]
        return self._pool.submit(self._probe, command, RANKS_LIMIT)

    @cached_property
    def damage(self) -> Future[list[Damage]]:
        return self._pool.submit(find_damage, self.environment)

    @cached_property
    def answers(self) -> dict[str, Any]:
        """Holds what inside/probe.py said, as far as it came."""
        return {k: v for report in self.imported.result().reports for k, v in report.items()}

    @cached_property
    def clone(self) -> Path | None:
        return source_link.read(self.environment)

    @cached_property
    def loader(self) -> "Loader":
        """Does for Windows what `linker` does."""
        from cntk_env.system.dlls import Loader

        # The import adds CNTK's folders to PATH.
        path = self.answers.get("dll_path", self.variables.get("PATH", ""))
        folders = [Path(entry.strip('"')) for entry in path.split(";") if entry]
        folders += self.environment.library_folders
        loader = Loader(self.environment.python, Path(os.environ["SYSTEMROOT"]), folders)
        if site := self.environment.provider.site_packages:
            loader.open([*site.glob("_cntk_py*.pyd"), *site.glob("cntk/_cntk_py*.pyd")])
        for name, dll in list(loader.found.items()):
            if name.startswith("cntk.core"):
                loader.open(sorted(dll.path.parent.glob("Cntk.*.dll")))
        return loader

    @cached_property
    def refused_dlls(self) -> dict[str, str]:
        """Gives Windows' reason for each DLL that is there, yet blocked, damaged or too old."""
        found = self.loader.found
        command = self.environment.command("load_dlls.py", *(dll.path for dll in found.values()))
        reports = self._probe(command, IMPORT_LIMIT).reports
        return {[*found][report["index"]]: report["why"] for report in reports}

    @cached_property
    def linker(self) -> "Linker":
        """Follows Python, the extension, and the plug-ins that CNTK loads when first asked to."""
        from cntk_env.system.linker import Linker

        linker = Linker(self.variables)
        linker.start(self.environment.python)
        if home := self.clone or self.environment.provider.site_packages:
            linker.open(source_link.extensions(home))
        cores = [x.path for name, x in linker.loaded.items() if name.startswith("libCntk.Core")]
        plugins = (path for core in cores for path in sorted(core.parent.glob("Cntk.*.so")))
        # That one needs Halide, by a path on Microsoft's build machine, and loads nowhere.
        linker.open(path for path in plugins if "BinaryConvolution" not in path.name)
        return linker

    @property
    def fix_command(self) -> str:
        return host.quote("cntk-env", "doctor", "-p", self.prefix, "--fix")
