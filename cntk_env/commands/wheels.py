import argparse
from pathlib import Path

from cntk_env import process
from cntk_env.commands import options
from cntk_env.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, default=Path("wheelhouse"), metavar="DIR")
    options.add_variants(parser)


def run(args: argparse.Namespace) -> int:
    from cntk_env import toolchain
    from cntk_env.channel.build import build
    from cntk_env.wheels import house

    home, variants, folder = Home.locate(), options.variants(args), args.output.absolute()
    with toolchain.exclusive(home):
        build(home, [(variant.stack, variant) for variant in variants])
        for variant in variants:
            house.fill(home, variant, folder)
    command = process.quote("pip", "install", "--no-index", "-f", folder, variants[0].stack)
    print(f"Install into a virtual environment with:\n    {command}")
    return 0
