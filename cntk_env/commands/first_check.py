import argparse
from pathlib import Path

from cntk_env import environments
from cntk_env.check import first


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("--state", help="the packages and driver, as one line")
    parser.add_argument("--worker", action="store_true", help="train, and record the result")


def run(args: argparse.Namespace) -> int:
    environment = environments.at(args.prefix)
    if args.state is None:
        first.run_if_due(environment)
    else:
        (first.work if args.worker else first.run)(environment, args.state)
    return 0
