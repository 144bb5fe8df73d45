import argparse
from functools import partial

from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.upkeep import switching_cuda


def configure(parser: argparse.ArgumentParser) -> None:
    text = "default: the present one, unless another suits this machine better"
    parser.add_argument("cuda", nargs="?", type=options.cuda_version, metavar="10|12|13", help=text)
    options.add_capabilities(parser, "those of this machine's cards")
    options.add_environment(parser)


def run(args: argparse.Namespace) -> int:
    environment = locate.find_cntk(args.name, args.prefix)
    environment = switching_cuda.switch(environment, args.cuda, partial(options.capabilities, args))
    print(f"{environment.prefix} uses CUDA {environment.variant.cuda}.")
    result = training.run(environment, is_new=True)
    print(training.describe(environment, result))
    return 0 if result.status == "ok" else 1
