import argparse
import os
from pathlib import Path

from cntk_env import catalog, host, process
from cntk_env.catalog import Variant
from cntk_env.commands import options
from cntk_env.environment import Environment
from cntk_env.errors import UsageError
from cntk_env.home import Home
from cntk_env.progress import say, step


def configure(parser: argparse.ArgumentParser) -> None:
    place = options.add_environment(parser, "cntk-py36, after the Python")
    place.add_argument("--venv", type=Path, metavar="DIR", help="use virtualenv and pip, not conda")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6; with --venv, also a path")
    options.add_device(parser, "GPU if one is usable")
    parser.add_argument(
        "--cntk", metavar="RELEASE", help="default: the newest that this machine's GPU can run"
    )
    parser.add_argument("--full", action="store_true", help="add what CNTK's tutorials expect")
    parser.add_argument("--no-kernel", action="store_true", help="register no Jupyter kernel")


def choose_variant(args: argparse.Namespace, python: str) -> Variant:
    from cntk_env.gpu import driver, verdict

    plain = Variant(args.cntk or catalog.default("release"), python, "cpu")
    if args.device == "cpu":
        return plain
    found = driver.probe()
    names = (
        [args.cntk] if args.cntk else [r for r in catalog.releases() if catalog.supports(r, python)]
    )
    release, judged = verdict.choose_release(found, names)
    if judged.card:
        say(f"Using CNTK {release} for the GPU, with driver {found.version}: {judged.message}.")
        if release != names[0]:
            newest = verdict.judge(found, catalog.releases()[names[0]])
            say(f"Not CNTK {names[0]}, because {newest.message}.")
    elif args.device is None:
        say(f"Using the CPU stack, because {judged.message}. --gpu installs the other anyway.")
        return plain
    return Variant(release, python, "gpu")


def _vacant(folder: Path) -> Path:
    from cntk_env import lifecycle

    prefix = Path(os.path.abspath(folder.expanduser()))
    lifecycle.require_vacant(prefix)
    return prefix


def _with_conda(home: Home, args: argparse.Namespace, python: str) -> tuple[Environment, str]:
    """Also returns the command that activates it."""
    from cntk_env import lifecycle, locate, toolchain
    from cntk_env.channel.build import build

    if "/" in python:
        raise UsageError("--python takes a path only with --venv; give a version, such as 3.6")
    variant = choose_variant(args, python)
    name = f"cntk-{variant.python_tag}" if args.name is None else args.name
    prefix = _vacant(args.prefix or locate.place_for(home, name))
    with toolchain.exclusive(home):
        build(home, [(package, variant) for package in variant.packages(args.full)])
        client = toolchain.client(home)
        with step(f"Creating {prefix} with {client.name}"):
            specs = variant.specs(args.full), variant.pip_specs(args.full)
            environment = lifecycle.create(home, client, prefix, *specs)
    hook = process.quote(".", home / "toolchain" / "etc/profile.d/conda.sh") + " && "
    activate = process.quote(client.name, "activate", prefix if args.prefix else name)
    # The clients' activation scripts do not quote these.
    if not host.WINDOWS and set(str(prefix)) & set("'\"$`"):
        return environment, process.quote("cntk-env", "run", "-p", prefix, "--", "bash")
    return environment, hook * client.embedded + activate


def _with_pip(home: Home, args: argparse.Namespace, python: str) -> tuple[Environment, str]:
    from cntk_env import interpreters, toolchain, venvs
    from cntk_env.channel.build import build

    given = None if python[:1].isdigit() and "/" not in python else interpreters.inspect(python)
    variant = choose_variant(args, given.version if given else python)
    prefix = _vacant(args.venv)
    with toolchain.exclusive(home):
        build(home, [(variant.stack, variant)])
        interpreter = given or interpreters.obtain(home, variant.python)
        environment = venvs.create(home, prefix, interpreter, variant, args.full)
    return environment, process.quote(".", prefix / "bin/activate")


def run(args: argparse.Namespace) -> int:
    from cntk_env import kernels
    from cntk_env.check import training

    catalog.require_supported_machine()
    if args.venv:
        host.require_linux("--venv")
    make = _with_pip if args.venv else _with_conda
    environment, activate = make(Home.locate(), args, args.python or catalog.default("python"))
    result = training.run(environment)
    print(training.describe(environment, result))
    if not args.no_kernel:
        print(f'Jupyter now lists the kernel "{kernels.install(environment).title}".')
    print(f"Activate {environment.title} with:\n    {activate}")
    return 0 if result.status == "ok" else 1
