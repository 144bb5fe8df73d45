"""The cntk-env command."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

from cntk_env import __version__
from cntk_env.errors import CntkEnvError
from cntk_env.system import require_linux

COMMANDS = {
    "create": "build what is missing, create an environment and train in it",
    "list": "list the environments that hold CNTK",
    "upgrade": "bring an environment to this release's packages",
    "clean": "free the caches, logs and old builds in the state folder",
    "remove": "remove an environment and its kernel",
    "modernize": "bring a project from the betas of CNTK 2.0 to 2.7",
    "run": "run a command in the activated environment",
    "check": "train FeedForwardNet, or run CNTK's own tests",
    "doctor": "find out why an environment does not work, and repair it",
    "model": "say what a model file is, or export it to ONNX",
    "cuda": "switch an environment to another CUDA, and compile CNTK for the card",
    "source": "use an environment to build and run a clone of CNTK",
    "kernel": "manage the kernels that your own Jupyter lists",
    "channel": "build and register the conda channel",
    "wheels": "build the same packages as wheels, for pip",
    "lock": "write down the exact versions of an environment, to make it again",
    "pack": "pack an environment for a machine with no network",
    "dockerfile": "write the build context of a container image",
    "envs": "write the environment ymls",
}
# Called by the activation hook and by kernel specs.
INTERNAL = ("first-check", "kernel-start")
LINUX_ONLY = ("cuda", "source", "wheels", "pack", "dockerfile")


def build_parser(only: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """Naming the commands that need their arguments spares importing all the others."""
    parser = argparse.ArgumentParser(
        prog="cntk-env", description="Install Microsoft's CNTK, and keep it running."
    )
    parser.add_argument("--version", action="version", version=f"cntk-env {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=text, description=text)
        for name, text in COMMANDS.items()
    } | {name: commands.add_parser(name) for name in INTERNAL}
    for name, subparser in parsers.items():
        if only is None or name in only:
            module = importlib.import_module("cntk_env.commands." + name.replace("-", "_"))
            module.configure(subparser)
            subparser.set_defaults(run=module.run, command_name=name)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name need not be UTF-8
        is_utf_8 = sys.stdout.encoding.lower() == "utf-8"  # or else it cannot show every letter
        sys.stdout.reconfigure(errors="surrogateescape" if is_utf_8 else "backslashreplace")
    try:
        if words and words[0] in LINUX_ONLY:
            require_linux(f"`{words[0]}`")
        args = build_parser(only=words[:1]).parse_args(words)
        return int(args.run(args))
    except CntkEnvError as error:
        print(f"cntk-env: {error}", file=sys.stderr)
        return error.status
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        print(f"cntk-env: {error.strerror or error}{where}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cntk-env: interrupted", file=sys.stderr)
        return 130
