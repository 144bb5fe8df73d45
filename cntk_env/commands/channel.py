import argparse

from cntk_env import catalog
from cntk_env.commands import options
from cntk_env.errors import CntkEnvError
from cntk_env.home import Home


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    build = actions.add_parser("build", help="build the packages that the channel lacks")
    options.add_variants(build)
    build.add_argument(
        "--platform", metavar="SUBDIR", nargs="+", action="extend", help="default: linux-64"
    )
    build.add_argument("--build-tools", action="store_true", help="also cntk-build-stack")
    actions.add_parser("path", help="print the channel's folder")
    for action, text in (("register", "name the channel in"), ("unregister", "take it out of")):
        named = actions.add_parser(action, help=f"{text} your .condarc")
        named.add_argument("name", nargs="?", default=options.CHANNEL_NAME, metavar="NAME")


def run(args: argparse.Namespace) -> int:
    home = Home.locate()
    channel = home / "channel"
    if args.action == "build":
        _build(home, args)
    elif args.action == "path":
        print(channel)
    else:
        from cntk_env.channel import condarc

        if args.action == "unregister":
            path = condarc.unregister(args.name, channel)
            print(f"Took {args.name} out of {path}" if path else f"{args.name} is not registered")
        elif (channel / "cntk-env.json").exists():
            print(f"Registered {args.name} in {condarc.register(args.name, channel)}")
        else:
            raise CntkEnvError(f"there is no channel at {channel}; run `cntk-env channel build`")
    return 0


def _build(home: Home, args: argparse.Namespace) -> None:
    from cntk_env import toolchain
    from cntk_env.channel.build import build

    variants = options.variants(args)
    for platform in args.platform or []:
        catalog.require_known("platform", platform, catalog.data()["platforms"])
    others = ["conda-cntk", "cntk-build-stack"] if args.build_tools or args.all else ["conda-cntk"]
    wanted = [(name, v) for v in variants for name in (*v.packages(full=True), *others)]
    with toolchain.exclusive(home):
        built = build(home, wanted)
    done = f"Built {len(built)} package(s)" if built else "Nothing to build"
    print(f"{done}; the channel is {home / 'channel'}")
