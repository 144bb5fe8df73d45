import argparse
from pathlib import Path

from cntk_env.channel.build import build
from cntk_env.commands import options
from cntk_env.shipping import wheelhouse
from cntk_env.state.home import Home
from cntk_env.system import host


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, default=Path("wheelhouse"), metavar="DIR")
    options.add_variants(parser)


def run(args: argparse.Namespace) -> int:
    variants, folder = options.variants(args), args.output.absolute()
    if args.all:
        variants = [each for each in variants if not (each.is_bridged and each.python == "2.7")]
    for variant in variants:
        wheelhouse.require_wheels_exist(variant)
    with Home.locate().locked() as home:
        build(home, [(variant.stack, variant) for variant in variants])
        for variant in variants:
            wheelhouse.write_wheels(home, variant, folder)
    cuda = [spec.replace("=", "==") for spec in variants[0].specs(full=False) if "cuda" in spec]
    command = host.quote("pip", "install", "--no-index", "-f", folder, variants[0].stack, *cuda)
    print(f"Install into a virtual environment with:\n    {command}")
    return 0
