import argparse
from pathlib import Path

from cntk_env.channel.build import build
from cntk_env.commands import options
from cntk_env.export import wheelhouse
from cntk_env.state.home import Home
from cntk_env.system import host


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, default=Path("wheelhouse"), metavar="DIR")
    options.add_variants(parser)


def run(args: argparse.Namespace) -> int:
    variants, folder = options.variants(args), args.output.absolute()
    with Home.locate().locked() as home:
        build(home, [(variant.stack, variant) for variant in variants])
        for variant in variants:
            wheelhouse.write_wheels(home, variant, folder)
    command = host.quote("pip", "install", "--no-index", "-f", folder, variants[0].stack)
    print(f"Install into a virtual environment with:\n    {command}")
    return 0
