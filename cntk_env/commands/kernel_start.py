"""Installed kernel specs hold this command line, so it must never change."""

import argparse
import os
from pathlib import Path

from cntk_env import environments
from cntk_env.environments import jupyter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("connection_file")
    parser.add_argument("extra", nargs=argparse.REMAINDER, help="what the front end adds")


def run(args: argparse.Namespace) -> int:
    environment = environments.at(Path(os.path.abspath(args.prefix)))
    command = [environment.python, "-m", "ipykernel_launcher", "-f", args.connection_file]
    environment.become(command + args.extra, jupyter.variables(os.environ))
