import argparse
import os
from pathlib import Path

from cntk_env import catalog, process
from cntk_env.catalog import Variant
from cntk_env.commands import options
from cntk_env.home import Home
from cntk_env.progress import say, step


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser, "cntk-py36, after the Python")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6")
    options.add_device(parser, "GPU if one is usable")
    parser.add_argument(
        "--cntk", metavar="RELEASE", help="default: the newest that this machine's GPU can run"
    )
    parser.add_argument("--full", action="store_true", help="add what CNTK's tutorials expect")
    parser.add_argument("--no-kernel", action="store_true", help="register no Jupyter kernel")


def choose_variant(args: argparse.Namespace) -> Variant:
    from cntk_env.gpu import driver, verdict

    python = args.python or catalog.default("python")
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


def run(args: argparse.Namespace) -> int:
    from cntk_env import kernels, lifecycle, locate, toolchain
    from cntk_env.channel.build import build
    from cntk_env.check import training

    catalog.require_supported_machine()
    home = Home.locate()
    variant = choose_variant(args)
    name = f"cntk-{variant.python_tag}" if args.name is None else args.name
    prefix = Path(os.path.abspath((args.prefix or locate.place_for(home, name)).expanduser()))
    lifecycle.require_vacant(prefix)

    with toolchain.exclusive(home):
        build(home, [(package, variant) for package in variant.packages(args.full)])
        client = toolchain.client(home)
        with step(f"Creating {prefix} with {client.name}"):
            environment = lifecycle.create(home, client, prefix, variant.specs(args.full))

    result = training.run(environment)
    print(training.describe(environment, result))
    if not args.no_kernel:
        print(f'Jupyter now lists the kernel "{kernels.install(environment).title}".')
    if client.embedded:
        hook = process.quote(".", home / "toolchain" / "etc/profile.d/conda.sh") + " && "
    else:
        hook = ""
    activate = process.quote(client.name, "activate", prefix if args.prefix else name)
    print(f"Activate {environment.title} with:\n    {hook}{activate}")
    return 0 if result.status == "ok" else 1
