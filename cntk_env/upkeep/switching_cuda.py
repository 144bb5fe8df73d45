"""Moves a GPU environment to another CUDA, and compiles CNTK's kernels for it."""

from collections.abc import Callable
from dataclasses import replace

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.check import training
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.gpu import driver, verdict
from cntk_env.system.progress import say
from cntk_env.upkeep import upgrading

# From the new variant and the capabilities of this machine's cards, it gives those to compile for.
ChooseCapabilities = Callable[[Variant, list[str]], list[str]]


def switch(environment: Environment, cuda: str | None, choose: ChooseCapabilities) -> Environment:
    """With no CUDA named, the present one stays, unless another suits this machine better."""
    if not environment.stack or environment.device != "gpu":
        raise CntkEnvError(
            f"{environment.prefix} lacks our GPU stack; make one with `cntk-env create --gpu`"
        )
    present, found = environment.variant, driver.probe()
    judged = verdict.judge(found, catalog.release_with(present.release, present.cuda))
    variant = replace(present, cuda=cuda or judged.better_cuda or present.cuda)
    capabilities = choose(variant, found.capabilities)
    if variant != present or cuda:  # a named one is completed, if a switch was cut short
        if variant.is_bridged:
            say(verdict.ONLY_SIMULATED)
        environment = upgrading.upgrade(environment, cuda=variant.cuda)
    training.kernels_of(environment).ensure(capabilities)
    return environment
