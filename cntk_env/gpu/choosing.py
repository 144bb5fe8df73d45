"""Chooses the stack that suits this machine's cards, and says why."""

from dataclasses import replace

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.gpu import verdict
from cntk_env.gpu.driver import Driver
from cntk_env.system.progress import say


def choose_variant(
    found: Driver, python: str, release: str | None, cuda: str | None, insist: bool
) -> Variant:
    """To insist means to take a GPU stack even where no card is fit for it."""
    plain = Variant(release or catalog.default("release"), python, "cpu")
    if cuda:
        variant = replace(plain, device="gpu", cuda=cuda)
    else:
        fitting = [name for name in catalog.releases() if catalog.supports(name, python)]
        name, _ = verdict.choose_release(found, [release] if release else fitting)
        variant = Variant(name, python, "gpu", cuda=verdict.suited(found, name).cuda)

    judged = verdict.judge(found, catalog.release_with(variant.release, variant.cuda))
    # An old cuDNN that the driver has compiled for a later card may give wrong numbers.
    is_unsafe = judged.needs_compiling and not variant.is_bridged
    if not insist and (not judged.card or is_unsafe):
        say(f"Using the CPU stack, because {judged.message}. --gpu installs the other anyway.")
        return plain
    if judged.card:
        stack = f"CNTK {variant.release} for the GPU, with CUDA {variant.cuda}"
        say(f"Using {stack} and driver {found.version}: {judged.message}.")
    if variant.release != plain.release:
        newest = verdict.judge(found, catalog.releases()[plain.release])
        say(f"Not CNTK {plain.release}, because {newest.message}.")
    if variant.is_bridged:
        say(verdict.ONLY_SIMULATED)
    return variant
