"""What --fix can do. Each touches only the environment and cntk-env's own files."""

from collections.abc import Iterable
from functools import partial

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair, Status
from cntk_env.environments import relink
from cntk_env.environments.base import Environment
from cntk_env.environments.contents import Distribution, Package
from cntk_env.shipping import wheelhouse
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import host


def _pip(environment: Environment, *arguments: str) -> None:
    clients.run_pip(Home.locate(), environment.prefix, arguments)


def pip_install(environment: Environment, requirements: list[str]) -> Repair:
    description = host.quote("pip", "install", *requirements)
    return Repair(description, partial(_pip, environment, "install", *requirements))


def _uninstall(environment: Environment, distributions: Iterable[Distribution]) -> None:
    if names := sorted({distribution.name for distribution in distributions}):
        _pip(environment, "uninstall", "-y", *names)


def _after_uninstalling(distributions: Iterable[Distribution], then: str) -> str:
    names = sorted({f"{found.name} {found.version}" for found in distributions})
    return f"uninstall pip's {', '.join(names)}, then {then}" if names else then


def restore(
    environment: Environment, packages: list[Package], intruders: list[Distribution]
) -> Repair:
    def apply() -> None:
        with Home.locate().locked() as home:
            toolchain.client(home)  # nothing is uninstalled unless there is one
            _uninstall(environment, intruders)
            relink.reinstall(home, environment, packages)

    names = ", ".join(package.pin for package in packages)
    return Repair(_after_uninstalling(intruders, f"reinstall {names}"), apply)


def _write_wheels_anew(home: LockedHome, environment: Environment) -> list[str]:
    from cntk_env.channel.build import build

    variant, keras = environment.variant, bool(environment.named("cntk-keras"))
    build(home, [(name, variant) for name in variant.packages(full=keras)])
    pins = wheelhouse.write_wheels(home, variant, home / "wheels", every_pin=True, keras=keras)
    return ["--no-deps", *pins]


def restore_wheels(
    environment: Environment, wheels: list[Distribution], intruders: list[Distribution]
) -> Repair:
    pins = [f"{wheel.name}=={wheel.version}" for wheel in wheels]

    def apply() -> None:
        with Home.locate().locked() as home:
            folder, wanted = home / "wheels", ["--no-deps", *pins]
            if not all(any(folder.glob(f"{wheel.metadata.stem}-*.whl")) for wheel in wheels):
                wanted = _write_wheels_anew(home, environment)
            _uninstall(environment, intruders)
            options = ["--no-index", "--force-reinstall", "-f", folder.as_uri()]
            _pip(environment, "install", *options, *wanted)

    return Repair(_after_uninstalling(intruders, f"reinstall {', '.join(pins)}"), apply)


def _adopt(environment: Environment, variant: Variant, wheels: list[Distribution]) -> None:
    from cntk_env.channel.build import build

    with Home.locate().locked() as home:
        build(home, [(variant.stack, variant)])
        client, specs = toolchain.client(home), variant.specs(full=False)
        log, channels = home.new_log("adopt"), [(home / "channel").as_uri()]
        install = partial(client.install, environment.prefix, specs, log, channels)
        install(["--dry-run"])  # the wheel stays unless its replacement can be had
        _uninstall(environment, wheels)
        install()


def with_our_stack(facts: Facts, status: Status, message: str) -> Finding:
    """Reports a fault that our stack lacks, and offers the stack: here if it fits, else beside."""
    environment = facts.environment
    python = environment.python_version or ""
    if facts.clone:
        unlink = host.quote("cntk-env", "source", "unlink", "-p", facts.prefix)
        return Finding(status, message, unlink)
    if environment.stack:  # and whole, so the cause is something that was added to it
        return Finding(status, message, "cntk-env create -n cntk-fresh")
    is_plain_conda = "python" in environment.packages and "conda" not in environment.packages
    if (
        not is_plain_conda
        or not environment.release
        or not catalog.supports(facts.release.name, python)
    ):
        return Finding(status, message, "cntk-env create")
    variant = environment.variant
    wheels = [found for found in environment.named("cntk", "cntk-gpu") if found.from_pip]
    repair = Repair(
        _after_uninstalling(wheels, f"install {variant.stack} {variant.release}"),
        partial(_adopt, environment, variant, wheels),
    )
    return Finding(status, message, facts.fix_command, (repair,))


def openblas_command(facts: Facts) -> str:
    channel = ("--override-channels", "-c", "conda-forge")
    return host.quote("conda", "install", "-p", facts.prefix, *channel, "libblas=*=*openblas")
