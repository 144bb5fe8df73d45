import argparse

from cntk_env.state.home import Home
from cntk_env.upkeep import cleaning


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only say what would be freed")


def run(args: argparse.Namespace) -> int:
    if not (Home.locate() / "cntk-env.json").exists():
        print(f"Nothing to free: cntk-env has stored nothing in {Home.locate().path}.")
        return 0
    with Home.locate().runners_locked(for_cleaning=True), Home.locate().locked() as home:
        found = cleaning.find(home)
        sizes = cleaning.sizes(found)
        if not args.dry_run:
            cleaning.free(home, found)
    for what, size in sizes.items():
        if found[what]:
            print(f"{size / 1e6:8,.0f} MB  {what}")
    print(f"{'Would free' if args.dry_run else 'Freed'} {sum(sizes.values()) / 1e6:,.0f} MB.")
    return 0
