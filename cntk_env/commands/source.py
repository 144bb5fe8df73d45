import argparse
from pathlib import Path

from cntk_env import catalog
from cntk_env.commands import options
from cntk_env.environments import locate, source_link
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.system import host
from cntk_env.system.progress import say


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    link = actions.add_parser("link", help="have activation put a clone's bindings first")
    link.add_argument("clone", type=Path, metavar="DIR")
    unlink = actions.add_parser("unlink", help="go back to the environment's own CNTK")
    flags = actions.add_parser("configure-args", help="print the flags for CNTK's configure")
    for action in (link, unlink, flags):
        options.add_environment(action)


def configure_args(environment: Environment) -> list[str]:
    prefix = environment.prefix
    flags = []
    for option, (folder, *markers) in catalog.load().configure_supplied.items():
        for marker in markers:
            if not (prefix / folder / marker).exists():
                raise CntkEnvError(
                    f"{prefix / folder / marker} is missing. Add the build tools with:\n"
                    "    cntk-env channel build --build-tools && cntk-env channel register\n    "
                    + host.quote("conda", "install", "-p", prefix)
                    + f" -c {options.CHANNEL_NAME} cntk-build-stack"
                )
        flags.append(f"--with-{option}={prefix / folder}")
    digits = (environment.python_version or "").replace(".", "")
    return [*flags, f"--with-py-versions={digits}", f"--with-py{digits}-path={prefix}"]


def run(args: argparse.Namespace) -> int:
    environment = locate.find(args.name, args.prefix)
    if args.action == "link":
        print(f"From the next activation, cntk is {source_link.link(environment, args.clone)}")
    elif args.action == "unlink":
        undone = source_link.unlink(environment)
        print("From the next activation, cntk is the environment's" if undone else "No link")
    else:
        print(host.quote(*configure_args(environment)))
        for what, way in catalog.load().configure_lacking.items():
            say(f"Not supplied: {what}. {way}")
    return 0
