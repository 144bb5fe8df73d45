import argparse
from dataclasses import replace

from cntk_env import catalog
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.errors import CntkEnvError
from cntk_env.gpu import driver, verdict
from cntk_env.system.progress import say
from cntk_env.upkeep import upgrading


def configure(parser: argparse.ArgumentParser) -> None:
    text = "default: the present one, unless another suits this machine better"
    parser.add_argument("cuda", nargs="?", type=options.cuda_version, metavar="10|12|13", help=text)
    options.add_capabilities(parser, "those of this machine's cards")
    options.add_environment(parser)


def run(args: argparse.Namespace) -> int:
    environment = locate.find_cntk(args.name, args.prefix)
    if not environment.stack or environment.device != "gpu":
        raise CntkEnvError(
            f"{environment.prefix} lacks our GPU stack; make one with `cntk-env create --gpu`"
        )
    present, found = environment.variant, driver.probe()
    judged = verdict.judge(found, catalog.release_with(present.release, present.cuda))
    variant = replace(present, cuda=args.cuda or judged.better_cuda or present.cuda)
    capabilities = options.capabilities(args, variant, found.capabilities)
    if variant != present or args.cuda:  # a named one is completed, if a switch was cut short
        if variant.is_bridged:
            say(verdict.ONLY_SIMULATED)
        environment = upgrading.upgrade(environment, cuda=variant.cuda)
    training.kernels_of(environment).ensure(capabilities)
    print(f"{environment.prefix} uses CUDA {variant.cuda}.")
    result = training.run(environment, is_new=True)
    print(training.describe(environment, result))
    return 0 if result.status == "ok" else 1
