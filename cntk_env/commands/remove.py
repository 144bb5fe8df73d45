import argparse

from cntk_env.check.record import Record
from cntk_env.commands import options
from cntk_env.environments import jupyter, locate, old_copies
from cntk_env.errors import UsageError
from cntk_env.state.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)


def run(args: argparse.Namespace) -> int:
    # Unlike the other commands, this one never guesses.
    prefix = args.prefix or (None if args.name is not None else locate.active())
    if prefix is None and args.name is None:
        raise UsageError("no environment is active; name the one to remove with -n or -p")
    environment = locate.find(args.name, prefix)
    record, own_kernels = Record(Home.locate(), environment), jupyter.of(environment.prefix)

    environment.require_ours()
    old_copies.clear(environment)
    kept = environment.remove()
    record.forget()
    for kernel in own_kernels:
        jupyter.remove(kernel)
    print(f"Removed {environment.prefix}")
    if kept:
        print("These files are no package's, and are still there:", *kept, sep="\n  ")
    return 0
