import argparse
from pathlib import Path

from cntk_env.environment import Environment


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("--state", required=True, help="the packages and driver, as one line")


def run(args: argparse.Namespace) -> int:
    from cntk_env.check import first

    first.run(Environment(args.prefix), args.state)
    return 0
