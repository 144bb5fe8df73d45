"""Arguments that several commands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.errors import UsageError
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


def add_variants(parser: argparse.ArgumentParser) -> None:
    for flag, metavar, text in (
        ("--python", "X.Y", "the Pythons to build for (default: 3.6)"),
        ("--cntk", "RELEASE", "the CNTK releases (default: 2.7)"),
    ):
        parser.add_argument(flag, metavar=metavar, help=text, nargs="+", action="extend")
    add_device(parser, "both")
    parser.add_argument("--all", action="store_true", help="every release, Python and package")


def variants(args: argparse.Namespace, platform: str = host.PLATFORM) -> list[Variant]:
    catalog.require_supported_machine()
    known = catalog.load()
    catalog.require_known("platform", platform, known.platforms)

    def chosen(given: list[str] | None, what: str, title: str, every: Iterable[str]) -> list[str]:
        for value in given or []:
            catalog.require_known(title, value, every)
        return given or (list(every) if args.all else [catalog.default(what)])

    found = [
        Variant(release, python, device, platform)
        for release in chosen(args.cntk, "release", "CNTK", known.releases)
        for python in chosen(args.python, "python", "Python", known.pythons)
        for device in ([args.device] if args.device else catalog.DEVICES)
        if not args.all or catalog.supports(release, python, platform)
    ]
    if not found:
        raise UsageError(f"none of those releases is built for those Pythons on {platform}")
    return found
