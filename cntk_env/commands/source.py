import argparse
from pathlib import Path

from cntk_env.commands import options
from cntk_env.environments import build_tools, locate, source_link
from cntk_env.environments.base import Environment
from cntk_env.system.progress import say


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    link = actions.add_parser("link", help="use a built clone's Python package and cntk program")
    link.add_argument("clone", type=Path, metavar="DIR")
    text = "the folder in which configure ran (default: the latest build inside the clone)"
    link.add_argument("--build", type=Path, metavar="DIR", help=text)
    unlink = actions.add_parser("unlink", help="go back to the environment's own CNTK")
    flags = actions.add_parser("configure-args", help="print the flags for CNTK's configure")
    for action in (link, unlink, flags):
        options.add_environment(action)


def _describe_link(environment: Environment) -> None:
    bindings, program = source_link.read(environment), source_link.read_program(environment)
    if bindings:
        print(f"From the next activation, `import cntk` gives {bindings}")
    else:
        print("The clone's Python package is not built, so `import cntk` gives the environment's.")
    if program:
        print(f"The `cntk` program is {program}")
    else:
        print("The clone has no `cntk` program. Link it again once that is built.")


def run(args: argparse.Namespace) -> int:
    environment = locate.find(args.name, args.prefix)
    if args.action == "link":
        source_link.link(environment, args.clone, args.build)
        _describe_link(environment)
    elif args.action == "unlink":
        undone = source_link.unlink(environment)
        print("From the next activation, cntk is the environment's" if undone else "No link")
    else:
        print(*build_tools.configure_args(environment, options.CHANNEL_NAME))
        say("These are for the CPU. For a GPU, docs/source.md says what to add.")
        if environment.python_version not in build_tools.PYTHONS:
            say("They build no Python package, since configure knows no Python after 3.6.")
    return 0
