import argparse

from cntk_env.environments import locate
from cntk_env.state.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    found = locate.everything(Home.locate())
    width = max((len(environment.prefix.name) for environment in found), default=0)
    for environment in found:
        print(f"{environment.prefix.name:{width}}  {environment.title:30}  {environment.prefix}")
    return 0
