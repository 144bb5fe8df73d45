"""Gathers what the checks judge. The slow parts run side by side."""

import os
import sys
from concurrent.futures import Executor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cntk_env import activation, catalog, host, process, source_link
from cntk_env.check import training
from cntk_env.doctor import damage
from cntk_env.environment import Environment
from cntk_env.gpu import driver
from cntk_env.gpu.verdict import Verdict

if TYPE_CHECKING:  # each system's package has only its own binary reader
    from cntk_env.dlls import Loader
    from cntk_env.linker import Linker

IMPORT_LIMIT, HOOKS_LIMIT = 60, 20
LIST_VARIABLES = ["/usr/bin/env", "-0"]
if host.WINDOWS:
    LISTING = r"import os; print(*map('='.join, os.environ.items()), sep='\0', end='')"
    LIST_VARIABLES = [sys.executable, "-I", "-X", "utf8", "-c", LISTING]


class Facts:
    def __init__(self, environment: Environment, pool: Executor) -> None:
        self.environment = environment
        self.prefix = environment.prefix
        self.release = catalog.nearest_release(environment.release)
        self.is_active = any(
            os.path.realpath(os.environ.get(name) or "/") == os.path.realpath(self.prefix)
            for name in ("CONDA_PREFIX", "VIRTUAL_ENV")
        )
        self.hooks = process.probe(
            activation.wrap(LIST_VARIABLES),
            process.probe_limit(HOOKS_LIMIT),
            activation.quiet_variables(environment),
        )
        self.variables = self._variables()

        # A failure in one of these surfaces as the crash of the checks that ask for it.
        is_gpu = environment.device == "gpu"
        self.driver = pool.submit(driver.probe if is_gpu else driver.Driver)
        self.choice = pool.submit(self._choose)
        self.trained = pool.submit(self._train)
        self.imported = pool.submit(self._import)
        self.ranks = pool.submit(self._start_ranks)
        self.damage = pool.submit(damage.find, environment)

    def _variables(self) -> dict[str, str]:
        """Those that the user's programs get."""
        if self.is_active or self.hooks.status != 0:
            return dict(os.environ)
        pairs = (entry.partition("=") for entry in self.hooks.stdout.split("\0") if entry)
        variables = {name: value for name, _, value in pairs}
        if host.WINDOWS:
            return variables
        # Without activation, which is how this user may well run it, ours does not come first.
        ours = str(self.environment.library_folders[0])
        entries = variables.get("LD_LIBRARY_PATH", "").split(":")
        return variables | {"LD_LIBRARY_PATH": ":".join(e for e in entries if e != ours)}

    def _choose(self) -> Verdict:
        return training.choose(self.environment, "auto", self.driver.result())

    def _train(self) -> process.Outcome | None:
        if self.driver.result().failure:
            return None
        return training.train(self.environment, self.choice.result(), patient=False)

    def _import(self) -> process.Outcome:
        variables = self.variables | training.visibility(self.choice.result())
        command = self.environment.command("probe.py")
        return process.probe(command, process.probe_limit(IMPORT_LIMIT), variables)

    def _start_ranks(self) -> process.Outcome:
        options = ["--allow-run-as-root", "--oversubscribe", "--host", "localhost", "-n", "2"]
        command = [str(self.prefix / "bin/mpiexec"), *options, "/bin/sh", "-c", "exit"]
        return process.probe(command, process.probe_limit(HOOKS_LIMIT), self.variables)

    @cached_property
    def answers(self) -> dict[str, Any]:
        """What inside/probe.py said, as far as it came."""
        return {k: v for report in self.imported.result().reports for k, v in report.items()}

    @cached_property
    def clone(self) -> Path | None:
        return source_link.read(self.environment)

    @cached_property
    def loader(self) -> "Loader":
        """The same as linker, for Windows."""
        from cntk_env.dlls import Loader

        # The import adds CNTK's folders to PATH.
        path = self.answers.get("dll_path", self.variables.get("PATH", ""))
        folders = [Path(entry.strip('"')) for entry in path.split(";") if entry]
        folders += self.environment.library_folders
        loader = Loader(self.environment.python, Path(os.environ["SYSTEMROOT"]), folders)
        if site := self.environment.site_packages:
            loader.open([*site.glob("_cntk_py*.pyd"), *site.glob("cntk/_cntk_py*.pyd")])
        for name, dll in list(loader.found.items()):
            if name.startswith("cntk.core"):
                loader.open(sorted(dll.path.parent.glob("Cntk.*.dll")))
        return loader

    @cached_property
    def refused_dlls(self) -> dict[str, str]:
        """With Windows' reason. A file can be there and yet be blocked, damaged or too old."""
        found = self.loader.found
        command = self.environment.command("load_dlls.py", *(dll.path for dll in found.values()))
        outcome = process.probe(command, process.probe_limit(IMPORT_LIMIT), self.variables)
        return {[*found][report["index"]]: report["why"] for report in outcome.reports}

    @cached_property
    def linker(self) -> "Linker":
        """Python, the extension, and then the plug-ins that CNTK loads when first asked to."""
        from cntk_env.linker import Linker

        linker = Linker(self.variables)
        linker.start(self.environment.python)
        if home := self.clone or self.environment.site_packages:
            linker.open([*home.glob("_cntk_py*.so"), *home.glob("cntk/_cntk_py*.so")])
        cores = [x.path for name, x in linker.loaded.items() if name.startswith("libCntk.Core")]
        plugins = (path for core in cores for path in sorted(core.parent.glob("Cntk.*.so")))
        # That one needs Halide, by a path on Microsoft's build machine, and loads nowhere.
        linker.open(path for path in plugins if "BinaryConvolution" not in path.name)
        return linker

    @property
    def fix_command(self) -> str:
        return process.quote("cntk-env", "doctor", "-p", self.prefix, "--fix")
