import argparse
from pathlib import Path

from cntk_env import catalog
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.errors import UsageError
from cntk_env.shipping import packing
from cntk_env.state.home import Home
from cntk_env.system import host


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: NAME.tar.gz")


def run(args: argparse.Namespace) -> int:
    environment = locate.find_cntk(args.name, args.prefix)
    archive = args.output or Path(environment.prefix.name + packing.SUFFIX)
    if not archive.name.endswith(packing.SUFFIX):
        raise UsageError(f"the archive's name must end in {packing.SUFFIX}")
    with Home.locate().locked() as home:
        packing.pack(home, environment, archive, None)
    unpack = host.quote("tar", "-xf", f"./{archive.name}", "-C", "cntk")
    print(f"Wrote {archive}. On the other machine:")
    steps = ("mkdir cntk", unpack, "cntk/bin/python cntk/bin/conda-unpack", ". cntk/bin/activate")
    print("    " + " && ".join(steps))
    if catalog.nearest_release(environment.release, environment.cuda).is_bridged:
        compiled = ", ".join(training.kernels_of(environment).own()) or "no card"
        print(
            f"It has CNTK's kernels compiled for {compiled}. For any other card from Ampere on, "
            "its first activation compiles them. `cntk-env cuda --compile-for X.Y` does it here."
        )
    return 0
