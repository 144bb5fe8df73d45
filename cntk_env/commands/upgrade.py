import argparse

from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import jupyter, locate
from cntk_env.upkeep import upgrading


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)


def run(args: argparse.Namespace) -> int:
    environment = upgrading.upgrade(locate.find_cntk(args.name, args.prefix))
    if jupyter.of(environment.prefix):
        print(f'Renewed the kernel "{jupyter.install(environment).title}".')
    result = training.run(environment, is_new=True)
    print(training.describe(environment, result))
    return 0 if result.status == "ok" else 1
