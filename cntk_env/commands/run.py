import argparse
import os
import shutil

from cntk_env.catalog.other_languages import BRAINSCRIPT, DOTNET
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.environments.base import ON_THE_CPU, PROGRAM, Environment
from cntk_env.errors import CntkEnvError, UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    text = "hide the GPUs, and give the CPU to a script that asks for one"
    parser.add_argument("--cpu", action="store_true", help=text)
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND")


def _require_the_cntk_program(environment: Environment) -> None:
    """One of the user's own hooks may be what puts it on PATH."""
    variables = environment.activated_variables()[1]
    if not shutil.which("cntk", path=variables.get("PATH")):
        raise CntkEnvError(f"{environment.prefix} has no `cntk` program. {BRAINSCRIPT}. {DOTNET}")


def run(args: argparse.Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise UsageError("give a command, as in: cntk-env run -n cntk-py36 -- python train.py")
    environment = locate.find(args.name, args.prefix)
    if command[0] == "cntk" and not os.access(environment.prefix / PROGRAM, os.X_OK):
        _require_the_cntk_program(environment)
    environment.become(command, os.environ | (ON_THE_CPU if args.cpu else {}))
