import argparse

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel import colleague, condarc, dependencies, registration
from cntk_env.channel.build import build
from cntk_env.commands import options
from cntk_env.errors import UsageError
from cntk_env.state.home import Home
from cntk_env.system import LINUX_64, host, require_linux


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    building = actions.add_parser("build", help="build the packages that the channel lacks")
    options.add_variants(building)
    text = "linux-64 or win-64; default: this system"
    building.add_argument("--platform", metavar="SUBDIR", nargs="+", action="extend", help=text)
    building.add_argument("--build-tools", action="store_true", help="also cntk-build-stack")
    actions.add_parser("path", help="print the channel's folder")
    using = actions.add_parser("use", help="take packages from a channel that a colleague built")
    choice = using.add_mutually_exclusive_group(required=True)
    choice.add_argument("place", nargs="?", metavar="PATH|URL")
    choice.add_argument("--none", action="store_true", help="build everything here again")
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
    elif args.action == "use":
        _use(home, args.place)
    elif args.action == "unregister":
        path = condarc.unregister(args.name, channel)
        print(f"Took {args.name} out of {path}" if path else f"{args.name} is not registered")
    else:
        with home.locked() as locked:
            print(f"Registered {args.name} in {registration.register(locked, args.name)}")
    return 0


def _use(home: Home, place: str | None) -> None:
    with home.locked() as locked:
        if place is None:
            (home / colleague.SETTING).unlink(missing_ok=True)
            print("Packages are now built here")
        else:
            print(f"Packages now come from {colleague.use(locked, place)}, where it has them")


def _build(home: Home, args: argparse.Namespace) -> None:
    platforms = args.platform or [host.PLATFORM]
    if LINUX_64 in platforms:
        require_linux("building for linux-64")
    variants = [variant for platform in platforms for variant in options.variants(args, platform)]
    if args.build_tools and LINUX_64 not in platforms:
        raise UsageError("--build-tools is for linux-64 only")
    wanted = [(name, variant) for variant in variants for name in variant.packages(full=True)]
    if args.build_tools or args.all:
        wanted += [("cntk-build-stack", v) for v in variants if v.platform == LINUX_64]
    # The plugin is noarch: one build serves both systems.
    usual = Variant(catalog.default("release"), catalog.default("python"), "cpu")
    with home.locked() as locked:
        built = build(locked, [*wanted, ("conda-cntk", usual)])
        dependencies.gather(locked)
    done = f"Built {len(built)} package(s)" if built else "Nothing to build"
    print(f"{done}; the channel is {home / 'channel'}")
