import argparse
from dataclasses import replace

from cntk_env import __version__, catalog, environments
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.environments.venv import VirtualEnvironment
from cntk_env.errors import CntkEnvError
from cntk_env.gpu import driver, verdict
from cntk_env.shipping import wheelhouse
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system.progress import say, step

NVIDIAS = ("cntk-cuda-runtime", "cntk-cudnn", "cntk-nccl", "cntk-cuda-bridge")


def configure(parser: argparse.ArgumentParser) -> None:
    text = "default: the present one, unless another suits this machine better"
    parser.add_argument("cuda", nargs="?", type=options.cuda_version, metavar="10|12|13", help=text)
    options.add_capabilities(parser, "those of this machine's cards")
    options.add_environment(parser)


def _with_conda(home: LockedHome, environment: Environment, variant: Variant) -> None:
    # The cntk-env of an earlier release would not know the bridge.
    specs = [*variant.specs(full=False), f"cntk-env>={__version__}"]
    channels = [(home / "channel").as_uri()]
    toolchain.client(home).install(environment.prefix, specs, home.new_log("cuda"), channels)


def _with_pip(home: LockedHome, environment: Environment, variant: Variant) -> None:
    pins = wheelhouse.write_wheels(home, variant, home / "wheels")
    install = ["install", "--no-index", "-f", (home / "wheels").as_uri(), *pins]
    # Their files have the same names as the new ones', so they go first.
    if old := [found.name for found in environment.named(*NVIDIAS)]:
        clients.run_pip(home, environment.prefix, ["uninstall", "-y", *old])
    clients.run_pip(home, environment.prefix, install)


def _switch(environment: Environment, variant: Variant) -> Environment:
    is_virtual = isinstance(environment, VirtualEnvironment)
    if is_virtual:
        wheelhouse.require_wheels_exist(variant)
    if variant.is_bridged:
        say(verdict.ONLY_SIMULATED)
    with Home.locate().locked() as home:
        build(home, [(variant.stack, variant)])
        with step(f"Giving {environment.prefix} CUDA {variant.cuda}"):
            (_with_pip if is_virtual else _with_conda)(home, environment, variant)
    return environments.at(environment.prefix)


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
        environment = _switch(environment, variant)
    training.kernels_of(environment).ensure(capabilities)
    print(f"{environment.prefix} uses CUDA {variant.cuda}.")
    result = training.run(environment)
    print(training.describe(environment, result))
    return 0 if result.status == "ok" else 1
