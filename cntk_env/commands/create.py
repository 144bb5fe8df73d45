import argparse
import os
from dataclasses import replace
from pathlib import Path

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import conda, interpreters, kernels, locate, venv
from cntk_env.environments.base import Environment, require_vacant
from cntk_env.errors import UsageError
from cntk_env.gpu import driver, verdict
from cntk_env.state import toolchain
from cntk_env.state.home import Home
from cntk_env.system import LINUX_64, host, require_linux
from cntk_env.system.progress import say, step


def configure(parser: argparse.ArgumentParser) -> None:
    place = options.add_environment(parser, "cntk-py36, after the Python")
    place.add_argument("--venv", type=Path, metavar="DIR", help="use virtualenv and pip, not conda")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6; with --venv, also a path")
    options.add_device(parser, "GPU if one is usable")
    options.add_cuda(parser)
    parser.add_argument(
        "--cntk", metavar="RELEASE", help="default: the newest that this machine's GPU can run"
    )
    parser.add_argument("--full", action="store_true", help="add what CNTK's tutorials expect")
    parser.add_argument("--no-kernel", action="store_true", help="register no Jupyter kernel")


def choose_variant(args: argparse.Namespace, python: str) -> Variant:
    plain, device = (
        Variant(args.cntk or catalog.default("release"), python, "cpu"),
        options.device(args),
    )
    if device == "cpu":
        return plain
    found = driver.probe()
    if cuda := getattr(args, "cuda", None):
        variant = replace(plain, device="gpu", cuda=cuda)
    else:
        fitting = [name for name in catalog.releases() if catalog.supports(name, python)]
        name, _ = verdict.choose_release(found, [args.cntk] if args.cntk else fitting)
        variant = Variant(name, python, "gpu", cuda=verdict.suited(found, name).cuda)

    judged = verdict.judge(found, catalog.release_with(variant.release, variant.cuda))
    # Where a newer driver is all that is lacking, compiling for an unsure result is not worth it.
    is_in_vain = judged.needs_compiling and not variant.is_bridged and host.PLATFORM == LINUX_64
    if device is None and (not judged.card or is_in_vain):
        say(f"Using the CPU stack, because {judged.message}. --gpu installs the other anyway.")
        return plain
    if judged.card:
        stack = f"CNTK {variant.release} for the GPU, with CUDA {variant.cuda}"
        say(f"Using {stack} and driver {found.version}: {judged.message}.")
    if variant.release != plain.release:
        newest = verdict.judge(found, catalog.releases()[plain.release])
        say(f"Not CNTK {plain.release}, because {newest.message}.")
    if variant.is_bridged:
        say(verdict.ONLY_SIMULATED)
    return variant


def _vacant(folder: Path) -> Path:
    prefix = Path(os.path.abspath(folder.expanduser()))
    require_vacant(prefix)
    return prefix


def _with_conda(home: Home, args: argparse.Namespace, python: str) -> tuple[Environment, str]:
    """Returns the environment, and the command that activates it."""
    if "/" in python:
        raise UsageError("--python takes a path only with --venv; give a version, such as 3.6")
    variant = choose_variant(args, python)
    name = f"cntk-{variant.python_tag}" if args.name is None else args.name
    prefix = _vacant(args.prefix or locate.place_for(home, name))
    with home.locked() as locked:
        build(locked, [(package, variant) for package in variant.packages(args.full)])
        client = toolchain.client(locked)
        with step(f"Creating {prefix} with {client.name}"):
            specs = variant.specs(args.full), variant.pip_specs(args.full)
            environment = conda.create(locked, client, prefix, *specs)
    if set(str(prefix)) & set(host.BREAK_ACTIVATION):
        return environment, host.quote("cntk-env", "run", "-p", prefix, "--", "bash")
    activate = host.quote(client.name, "activate", prefix if args.prefix else name)
    if client.embedded:
        activate = host.quote(".", home / "toolchain/etc/profile.d/conda.sh") + " && " + activate
    return environment, activate


def _with_pip(home: Home, args: argparse.Namespace, python: str) -> tuple[Environment, str]:
    from cntk_env.export import wheelhouse  # Windows' package lacks what it imports

    given = None if python[:1].isdigit() and "/" not in python else interpreters.inspect(python)
    variant = choose_variant(args, given.version if given else python)
    wheelhouse.require_wheels_exist(variant)
    prefix = _vacant(args.venv)
    with home.locked() as locked:
        build(locked, [(variant.stack, variant)])
        interpreter = given or interpreters.obtain(locked, variant.python)
        pins = wheelhouse.write_wheels(locked, variant, home / "wheels")
        specs = pins + venv.extras(variant, args.full)
        environment = venv.create(locked, prefix, interpreter, variant, specs)
    return environment, host.quote(".", prefix / "bin/activate")


def run(args: argparse.Namespace) -> int:
    catalog.require_supported_machine()
    if args.venv:
        require_linux("--venv")
    make = _with_pip if args.venv else _with_conda
    environment, activate = make(Home.locate(), args, args.python or catalog.default("python"))
    result = training.run(environment)
    print(training.describe(environment, result))
    if not args.no_kernel:
        print(f'Jupyter now lists the kernel "{kernels.install(environment).title}".')
    print(f"Activate {environment.title} with:\n    {activate}")
    return 0 if result.status == "ok" else 1
