"""Arguments that several commands share."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from packaging.version import Version

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.errors import UsageError
from cntk_env.gpu import driver, verdict
from cntk_env.system import host

CHANNEL_NAME = "ourchannel"


def add_environment(
    parser: argparse.ArgumentParser, default: str = "the active one"
) -> "argparse._MutuallyExclusiveGroup":
    group = parser.add_mutually_exclusive_group()
    group.add_argument("-n", "--name", help=f"the environment's name (default: {default})")
    group.add_argument("-p", "--prefix", type=Path, help="the environment's folder")
    return group


def add_device(parser: argparse.ArgumentParser, default: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for device in ("cpu", "gpu"):
        text = f"the {device.upper()} stack (default: {default})"
        flag = f"--{device}"
        group.add_argument(flag, dest="device", action="store_const", const=device, help=text)


def cuda_version(text: str) -> str:
    """Users say 10 for what the catalog calls 10.0."""
    known = catalog.load().cudas
    for name in known:
        if name.removesuffix(".0") == text.removesuffix(".0"):
            return name
    raise argparse.ArgumentTypeError(f"CUDA {text} is not supported; choose from 10, 12, 13")


def capability(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d?\.\d", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is no compute capability, such as 8.6")
    return text


def add_cuda(parser: argparse.ArgumentParser, default: str = "what suits this machine") -> None:
    text = f"NVIDIA's libraries for the GPU stack (default: {default})"
    parser.add_argument("--cuda", type=cuda_version, metavar="10|12|13", default=None, help=text)


def add_capabilities(parser: argparse.ArgumentParser, default: str) -> None:
    text = f"the compute capabilities to compile CNTK's kernels for (default: {default})"
    parser.add_argument("--compile-for", type=capability, nargs="+", metavar="X.Y", help=text)


def device(args: argparse.Namespace) -> str | None:
    """--cuda means the GPU."""
    cuda = args.cuda
    if cuda and args.device == "cpu":
        raise UsageError("--cuda is for the GPU stack, and does not go with --cpu")
    return args.device or ("gpu" if cuda else None)


def suited_cuda(release: str, platform: str = host.PLATFORM) -> str:
    own, *others = catalog.cudas(release, platform)
    return verdict.suited(driver.probe(), release).cuda if others else own


def capabilities(args: argparse.Namespace, variant: Variant, default: Iterable[str]) -> list[str]:
    entry = catalog.load().cudas[variant.cuda]
    for each in args.compile_for or ():
        if not variant.is_bridged:
            raise UsageError("--compile-for is for CUDA 12 and 13")
        if (
            not Version(entry.oldest_capability)
            <= Version(each)
            <= Version(entry.native_capability)
        ):
            known = f"{entry.oldest_capability} to {entry.native_capability}"
            raise UsageError(f"CUDA {variant.cuda} is for compute capability {known}, not {each}")
    return list(args.compile_for or default)


def add_variants(parser: argparse.ArgumentParser) -> None:
    for flag, metavar, text in (
        ("--python", "X.Y", "the Pythons to build for (default: 3.6)"),
        ("--cntk", "RELEASE", "the CNTK releases (default: 2.7)"),
    ):
        parser.add_argument(flag, metavar=metavar, help=text, nargs="+", action="extend")
    add_device(parser, "both")
    text = "NVIDIA's libraries for the GPU stack (default: what suits this machine)"
    parser.add_argument(
        "--cuda", type=cuda_version, metavar="10|12|13", help=text, nargs="+", action="extend"
    )
    parser.add_argument("--all", action="store_true", help="every release, Python and package")


def variants(args: argparse.Namespace, platform: str = host.PLATFORM) -> list[Variant]:
    catalog.require_supported_machine()
    known = catalog.load()
    catalog.require_known("platform", platform, known.platforms)

    def chosen(given: list[str] | None, what: str, title: str, every: Iterable[str]) -> list[str]:
        for value in given or []:
            catalog.require_known(title, value, every)
        return given or (list(every) if args.all else [catalog.default(what)])

    def cudas(release: str) -> list[str]:
        every = catalog.cudas(release, platform)
        if args.all:
            return [cuda for cuda in every if cuda in (given_cudas or every)]
        return given_cudas or [suited_cuda(release, platform)]

    device(args)
    given_cudas: list[str] = args.cuda or []
    found = [
        Variant(release, python, kind, platform, cuda)
        for release in chosen(args.cntk, "release", "CNTK", known.releases)
        for python in chosen(args.python, "python", "Python", known.pythons)
        for kind in ([args.device] if args.device else catalog.DEVICES)
        for cuda in (cudas(release) if kind == "gpu" else [""])
        if not args.all or catalog.supports(release, python, platform)
    ]
    if not found:
        raise UsageError(f"none of those releases is built for those Pythons on {platform}")
    return found
