import argparse

from cntk_env.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    from cntk_env import locate

    environments = locate.everything(Home.locate())
    width = max((len(environment.prefix.name) for environment in environments), default=0)
    for environment in environments:
        print(f"{environment.prefix.name:{width}}  {environment.title:30}  {environment.prefix}")
    return 0
