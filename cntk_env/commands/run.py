import argparse
import os

from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND")


def run(args: argparse.Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise UsageError("give a command, as in: cntk-env run -n cntk-py36 -- python train.py")
    locate.find(args.name, args.prefix).become(command, os.environ)
