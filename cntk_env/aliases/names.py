"""Where the modules and names of release 0.1.0 went. All paths are within cntk_env."""

CHECKS = """
platform.cpu platform.system gpu.driver gpu.cards gpu.lock packages.keras packages.files
packages.python packages.cntk variables.hooks source.link variables.pythonpath variables.usersite
libraries.resolve libraries.stack libraries.loaded libraries.openmp gpu.cublas cntk.import
cpu.tuning mpi.launcher jupyter.kernel cntk.training activation.record
""".split()  # noqa: SIM905
OWN_ON_WINDOWS = (
    "platform.system",
    "libraries.resolve",
    "libraries.loaded",
    "cpu.tuning",
    "mpi.launcher",
)
_STEMS = [check.replace(".", "_") for check in CHECKS]
_WINDOWS_STEMS = [check.replace(".", "_") for check in OWN_ON_WINDOWS]

# The modules that are gone, each with those that now hold its names.
MOVED: dict[str, list[str]] = {
    "activation": [],
    "clients": ["state.clients"],
    "containers": ["export.containers"],
    "dlls": ["system.dlls"],
    "doctor.checks": [],
    "doctor.checks.windows": [],
    **{f"doctor.checks.{stem}": [f"doctor.diagnostics.{stem}"] for stem in _STEMS},
    **{f"doctor.checks.windows.{stem}": [f"doctor.diagnostics.{stem}"] for stem in _WINDOWS_STEMS},
    "environment": ["environments.contents", "environments.base"],
    "files": ["system.files"],
    "home": ["state.home"],
    "host": ["system"],
    "inside.suite": ["inside.run_test_file"],
    "interpreters": ["environments.interpreters"],
    "kernels": ["environments.kernels"],
    "lifecycle": [
        "environments.base",
        "environments.venv",
        "environments.conda",
        "environments.relink",
    ],
    "linker": ["system.linker"],
    "locate": ["environments.locate"],
    "machine": [],
    "packing": ["export.packing"],
    "process": ["system.process"],
    "progress": ["system.progress"],
    "shell": [],
    "source_link": ["environments.source_link"],
    "toolchain": ["state.toolchain"],
    "venvs": ["environments.venv"],
    "wheels": [],
    "wheels.archive": ["export.wheel_file"],
    "wheels.house": [],
    "wheels.repack": ["export.repack"],
    "windows": ["system.windows"],
    "workers.activated": ["system.run_windows_hooks"],
    "workers.build": ["workers.run_conda_build"],
    "workers.driver": ["workers.ask_driver"],
    "ymls": ["export.ymls"],
}
PACKAGES = ("doctor.checks", "doctor.checks.windows", "wheels")


def _adapted(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


def _of_host(names: str) -> dict[str, str]:
    return {name: f"system:host.{name}" for name in names.split()}


# By old module: the names that were renamed, as MODULE:NAME, or that need one of adapters.py.
NAMES: dict[str, dict[str, str]] = {
    "activation": _adapted("SOURCE_HOOKS_THEN_EXEC variables quiet_variables execute")
    | {"wrap": "system:host.after_hooks"},
    "catalog": _adapted("data numbers"),
    "channel.recipes": _adapted("TOOL_SOURCE LOAD_CATALOG_FROM_PLATFORM"),
    **{
        f"doctor.checks.windows.{stem}": {"check": f"doctor.diagnostics.{stem}:check_on_windows"}
        for stem in _WINDOWS_STEMS
    },
    "doctor.damage": {"find": "doctor.damage:find_damage"},
    "doctor.examine": _adapted("CHECKS LINUX_ONLY OWN_ON_WINDOWS"),
    "doctor.facts": _of_host("LIST_VARIABLES") | {"LISTING": "system:host._LISTING"},
    "doctor.findings": {"some": "doctor.findings:list_briefly"},
    "environment": _adapted("Environment") | _of_host("SITE_PACKAGES"),
    "files": _adapted("sharing_locks"),
    "gpu.verdict": _of_host("NO_CARDS")
    | _adapted("INSTALL_DRIVER CUDA_LIBRARY NVML_LIBRARY READ_LOG REBOOT LOAD_DRIVER SEE_DEVICES"),
    "host": _of_host("PLATFORM python_in")
    | _adapted("WINDOWS tool_in unix_root program_folders own_prefix"),
    "lifecycle": _adapted("remove"),
    "locate": {"set_registered": "environments.registry:set_registered"},
    "machine": _of_host("cpu_info processors in_container")
    | _adapted("FEATURES PROCESSOR_KEY")
    | {name: f"doctor.diagnostics.platform_system:{name}" for name in ("in_wsl", "glibc")},
    "process": _of_host("quote detached"),
    "shell": _of_host("quote export unset"),
    "toolchain": _adapted("exclusive"),
    "venvs": {"create": "create_venv"} | _adapted("FIRST_CHECK CHECK_ON_ACTIVATION"),
    "wheels.archive": _adapted("record_hash"),
    "wheels.house": {"fill": "export.wheelhouse:write_wheels"},
    "wheels.repack": _adapted("abi"),
    "windows": _adapted("silence_crashes"),
    "workers.build": {name: f"aliases.in_toolchain:{name}" for name in ("NATIVE", "solve")},
    "workers.fetch": {"from_pypi": "aliases.in_toolchain:from_pypi"},
    "ymls": _adapted("ON_LINUX ON_WINDOWS"),
}

# By present module: the class, a member that it has lost, and the adapter that stands for it.
MEMBERS: dict[str, list[tuple[str, str, str]]] = {
    "catalog": [("Variant", "is_original", "is_original")],
    "channel.store": [("Store", "publish", "publish")],
    "environments.base": [("Environment", "is_venv", "is_venv")],
}
