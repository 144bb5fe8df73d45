import argparse

from cntk_env.commands import options
from cntk_env.environments import jupyter, locate


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    install = actions.add_parser("install", help="add an environment's kernel")
    options.add_environment(install)
    install.add_argument(
        "--cpu", action="store_true", help="give the CPU to a notebook that asks for a GPU"
    )
    actions.add_parser("list", help="list the kernels that cntk-env added")
    options.add_environment(actions.add_parser("remove", help="take an environment's kernel out"))


def run(args: argparse.Namespace) -> int:
    if args.action == "install":
        kernel = jupyter.install(locate.find(args.name, args.prefix), args.cpu)
        print(f'Installed "{kernel.title}" in {kernel.folder}')
    elif args.action == "list":
        for kernel in jupyter.installed():
            gone = " (gone)" if kernel.is_orphan else ""
            print(f"{kernel.folder.name}  {kernel.title}  {kernel.prefix}{gone}")
    else:
        # The environment may be gone, and then only the kernel knows its name.
        found = [k for k in jupyter.installed() if k.is_orphan and k.prefix.name == args.name]
        found = found or jupyter.of(args.prefix or locate.find(args.name, None).prefix)
        for kernel in found:
            jupyter.remove(kernel)
            print(f'Removed "{kernel.title}"')
        if not found:
            print("That environment has no kernel of cntk-env's")
    return 0
