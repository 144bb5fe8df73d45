import argparse
from dataclasses import replace
from pathlib import Path

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.environments import conda, locate
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.shipping import containers, packing
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import files, host


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser, "a new one, by the options below")
    parser.add_argument("--output", type=Path, default=Path("cntk-image"), metavar="DIR")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6")
    parser.add_argument("--cntk", metavar="RELEASE", help="default: 2.7")
    options.add_device(parser, "CPU")
    options.add_cuda(parser)
    options.add_capabilities(parser, "every family from Ampere on")
    parser.add_argument("--jupyter", action="store_true", help="add --full's packages, and serve")
    parser.add_argument("--base", default="debian:13-slim", metavar="IMAGE", help="any with glibc")


def _variant_of_a_new_one(args: argparse.Namespace) -> Variant:
    release = args.cntk or catalog.default("release")
    variant = Variant(release, args.python or catalog.default("python"), "cpu")
    if options.device(args) != "gpu":
        return variant
    return replace(variant, device="gpu", cuda=args.cuda or options.suited_cuda(release))


def _named_environment(args: argparse.Namespace) -> Environment | None:
    if args.name is None and not args.prefix:
        return None
    if args.python or args.cntk or args.cuda or args.compile_for or options.device(args):
        raise UsageError("an image of an environment has that as it is; give no choice of a stack")
    environment = locate.find_cntk(args.name, args.prefix)
    if not environment.stack:
        raise CntkEnvError(
            f"{environment.prefix} does not hold our stack, which an image starts with"
        )
    if args.jupyter and not environment.named("notebook"):
        adding = host.quote("cntk-env", "create", "--full", "-p", environment.prefix)
        raise CntkEnvError(f"{environment.prefix} has no Jupyter server; this adds one: {adding}")
    return environment


def _pack_a_new_one(home: LockedHome, variant: Variant, args: argparse.Namespace) -> None:
    capabilities = []
    if variant.device == "gpu":
        capabilities = options.capabilities(
            args, variant, catalog.load().cudas[variant.cuda].families
        )
    build(home, [(package, variant) for package in variant.packages(args.jupyter)])
    with conda.staged(home, variant, args.jupyter) as environment:
        training.kernels_of(environment).ensure(capabilities)
        packing.pack(home, environment, args.output / containers.ARCHIVE, containers.PREFIX)


def run(args: argparse.Namespace) -> int:
    catalog.require_supported_machine()
    environment, folder = _named_environment(args), args.output
    variant = environment.variant if environment else _variant_of_a_new_one(args)
    text = containers.dockerfile(variant, args.base, args.jupyter)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("Dockerfile", containers.ARCHIVE):
        if (folder / name).exists():
            raise CntkEnvError(f"{folder / name} exists, and was left as it is; use --output")
    with Home.locate().locked() as home:
        if environment:
            packing.pack(home, environment, folder / containers.ARCHIVE, containers.PREFIX)
        else:
            _pack_a_new_one(home, variant, args)
    files.write_atomically(folder / "Dockerfile", text)

    tag = f"cntk:{variant.release}-{variant.python_tag}-{variant.device}"
    tag += f"-cuda{variant.cuda}" if variant.is_bridged else ""
    print(host.quote("docker", "build", "-t", tag, folder.absolute()))
    print(host.quote(*containers.run_command(variant, tag, args.jupyter)))
    return 0
