import argparse
import os
from dataclasses import replace
from pathlib import Path

from cntk_env import catalog, environments
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import conda, interpreters, jupyter, locate, venv
from cntk_env.environments.base import Environment, is_unfinished, require_vacant
from cntk_env.errors import UsageError
from cntk_env.gpu import driver, verdict
from cntk_env.projects import choices, installing, plan, reading
from cntk_env.projects.reading import Project
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home
from cntk_env.system import LINUX_64, host, require_linux
from cntk_env.system.progress import say, step
from cntk_env.upkeep import upgrading


def configure(parser: argparse.ArgumentParser) -> None:
    place = options.add_environment(parser, "cntk-py36, after the Python")
    place.add_argument("--venv", type=Path, metavar="DIR", help="use virtualenv and pip, not conda")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6; with --venv, also a path")
    options.add_device(parser, "GPU if one is usable")
    options.add_cuda(parser)
    parser.add_argument(
        "--cntk", metavar="RELEASE", help="default: the newest that this machine's GPU can run"
    )
    text = "add what CNTK's tutorials expect, also to an environment that exists"
    parser.add_argument("--full", action="store_true", help=text)
    text = "a project's requirements.txt or environment.yml, to take the versions and packages from"
    parser.add_argument("--from", dest="project", type=Path, metavar="FILE", help=text)
    parser.add_argument("--no-kernel", action="store_true", help="register no Jupyter kernel")


def choose_variant(args: argparse.Namespace, python: str) -> Variant:
    plain, device = (
        Variant(args.cntk or catalog.default("release"), python, "cpu"),
        options.device(args),
    )
    if device == "cpu":
        return plain
    found = driver.probe()
    if cuda := args.cuda:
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


def _activation(home: Home, environment: Environment, name: str | None) -> str:
    prefix = environment.prefix
    if isinstance(environment, venv.VirtualEnvironment):
        return host.quote(".", prefix / "bin/activate")
    if set(str(prefix)) & set(host.BREAK_ACTIVATION):
        return host.quote("cntk-env", "run", "-p", prefix, "--", "bash")
    if client := clients.users_client(home):
        return host.quote(client.name, "activate", name or prefix)
    hook = host.quote(".", home / "toolchain/etc/profile.d/conda.sh")
    return f"{hook} && {host.quote('conda', 'activate', name or prefix)}"


def _with_conda(
    home: Home, args: argparse.Namespace, variant: Variant, prefix: Path, project: Project | None
) -> Environment:
    packages, specs = variant.packages(args.full), variant.specs(args.full)
    if project and plan.wants_keras(project) and not args.full:
        packages, specs = variant.packages(full=True), [*specs, "cntk-keras"]
    with home.locked() as locked:
        build(locked, [(package, variant) for package in packages])
    planned = plan.make(home, project, variant, specs) if project else plan.Plan()
    specs += [*planned.conda, "pip"] if project else []
    with home.locked() as locked:
        client = toolchain.client(locked)
        with step(f"Creating {prefix} with {client.name}"):
            environment = conda.create(locked, client, prefix, specs, variant.pip_specs(args.full))
    return installing.complete(home, environment, project, planned) if project else environment


def _with_pip(
    home: Home, args: argparse.Namespace, python: str, project: Project | None
) -> Environment:
    from cntk_env.shipping import wheelhouse  # Windows' package lacks what it imports

    given = None if python[:1].isdigit() and "/" not in python else interpreters.inspect(python)
    variant = choose_variant(args, given.version if given else python)
    wheelhouse.require_wheels_exist(variant)
    prefix = _vacant(args.venv)
    with home.locked() as locked:
        build(locked, [(variant.stack, variant)])
    planned = plan.make(home, project, variant, variant.specs(False)) if project else plan.Plan()
    if planned.conda:
        raise UsageError(f"{args.project} asks for conda's {planned.conda[0]}; leave --venv out")
    with home.locked() as locked:
        interpreter = given or interpreters.obtain(locked, variant.python)
        pins = wheelhouse.write_wheels(locked, variant, home / "wheels")
        specs = pins + venv.extras(variant, args.full)
        environment = venv.create(locked, prefix, interpreter, variant, specs)
    return installing.complete(home, environment, project, planned) if project else environment


def _read_project(home: Home, args: argparse.Namespace) -> Project:
    """Fills in the arguments that were not given."""
    require_linux("--from")
    project = reading.read(home, args.project)
    chosen = choices.choose(project, choices.Choices(args.cntk, options.device(args), args.python))
    args.cntk, args.device, args.python = chosen.release, chosen.device, chosen.python
    if args.name is None and project.name and locate.is_name(project.name):
        args.name = project.name
    return project


def _to_be_filled(args: argparse.Namespace, prefix: Path) -> Environment | None:
    """Finds the environment that --full is to add its packages to."""
    found = environments.at(Path(os.path.abspath(prefix.expanduser())))
    if not args.full or args.project or not found.stack or is_unfinished(found.prefix):
        return None
    present = found.variant
    asked = args.cntk, args.python, options.device(args), args.cuda
    has = present.release, present.python, present.device, present.cuda
    if any(wish and wish != fact for wish, fact in zip(asked, has, strict=True)):
        raise UsageError(f"{prefix} has {found.title}; to add --full to it, give no other option")
    return found


def run(args: argparse.Namespace) -> int:
    catalog.require_supported_machine()
    if args.venv:
        require_linux("--venv")
    home = Home.locate()
    project = _read_project(home, args) if args.project else None
    python = args.python or catalog.default("python")
    if "/" in python and not args.venv:
        raise UsageError("--python takes a path only with --venv; give a version, such as 3.6")
    name = None
    if not args.venv and not args.prefix:
        name = "cntk-py" + python.replace(".", "") if args.name is None else args.name
    prefix = args.venv or args.prefix or locate.place_for(home, name or "")
    if existing := _to_be_filled(args, prefix):
        environment = upgrading.upgrade(existing, full=True)
    elif args.venv:
        environment = _with_pip(home, args, python, project)
    else:
        variant = choose_variant(args, python)
        environment = _with_conda(home, args, variant, _vacant(prefix), project)

    result = training.run(environment)
    print(training.describe(environment, result))
    if not args.no_kernel:
        print(f'Jupyter now lists the kernel "{jupyter.install(environment).title}".')
    print(f"Activate {environment.title} with:\n    {_activation(home, environment, name)}")
    return 0 if result.status == "ok" else 1
