import argparse
from dataclasses import replace
from pathlib import Path

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import conda
from cntk_env.errors import CntkEnvError
from cntk_env.shipping import containers, packing
from cntk_env.state.home import Home
from cntk_env.system import files, host


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, default=Path("cntk-image"), metavar="DIR")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6")
    parser.add_argument("--cntk", metavar="RELEASE", help="default: 2.7")
    options.add_device(parser, "CPU")
    options.add_cuda(parser)
    options.add_capabilities(parser, "every family from Ampere on")
    parser.add_argument("--jupyter", action="store_true", help="add --full's packages, and serve")
    parser.add_argument("--base", default="debian:13-slim", metavar="IMAGE", help="any with glibc")


def run(args: argparse.Namespace) -> int:
    catalog.require_supported_machine()
    release, folder = args.cntk or catalog.default("release"), args.output
    variant = Variant(release, args.python or catalog.default("python"), "cpu")
    capabilities = []
    if options.device(args) == "gpu":
        variant = replace(variant, device="gpu", cuda=args.cuda or options.suited_cuda(release))
        families = catalog.load().cudas[variant.cuda].families
        capabilities = options.capabilities(args, variant, families)
    text = containers.dockerfile(variant, args.base, args.jupyter)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("Dockerfile", containers.ARCHIVE):
        if (folder / name).exists():
            raise CntkEnvError(f"{folder / name} exists, and was left as it is; use --output")
    with Home.locate().locked() as home:
        build(home, [(package, variant) for package in variant.packages(args.jupyter)])
        with conda.staged(home, variant, args.jupyter) as environment:
            training.kernels_of(environment).ensure(capabilities)
            packing.pack(home, environment, folder / containers.ARCHIVE, containers.PREFIX)
    files.write_atomically(folder / "Dockerfile", text)

    tag = f"cntk:{release}-{variant.python_tag}-{variant.device}"
    tag += f"-cuda{variant.cuda}" if variant.is_bridged else ""
    print(host.quote("docker", "build", "-t", tag, folder.absolute()))
    print(host.quote(*containers.run_command(variant, tag, args.jupyter)))
    return 0
