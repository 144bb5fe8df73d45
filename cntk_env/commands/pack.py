import argparse
from pathlib import Path

from cntk_env import process
from cntk_env.commands import options
from cntk_env.errors import UsageError
from cntk_env.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: NAME.tar.gz")


def run(args: argparse.Namespace) -> int:
    from cntk_env import locate, packing, toolchain

    home, environment = Home.locate(), locate.find_cntk(args.name, args.prefix)
    archive = args.output or Path(environment.prefix.name + packing.SUFFIX)
    if not archive.name.endswith(packing.SUFFIX):
        raise UsageError(f"the archive's name must end in {packing.SUFFIX}")
    with toolchain.exclusive(home):
        packing.pack(home, environment, archive, None)
    unpack = process.quote("tar", "-xf", f"./{archive.name}", "-C", "cntk")
    print(f"Wrote {archive}. On the other machine:")
    steps = ("mkdir cntk", unpack, "cntk/bin/python cntk/bin/conda-unpack", ". cntk/bin/activate")
    print("    " + " && ".join(steps))
    return 0
