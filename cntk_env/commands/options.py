"""Arguments that several commands share."""

import argparse
from pathlib import Path

CHANNEL_NAME = "ourchannel"


def add_environment(parser: argparse.ArgumentParser, default: str = "the active one") -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("-n", "--name", help=f"the environment's name (default: {default})")
    group.add_argument("-p", "--prefix", type=Path, help="the environment's folder")


def add_device(parser: argparse.ArgumentParser, default: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for device in ("cpu", "gpu"):
        group.add_argument(
            f"--{device}",
            dest="device",
            action="store_const",
            const=device,
            help=f"the {device.upper()} stack (default: {default})",
        )
