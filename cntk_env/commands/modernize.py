import argparse
import re
import sys
from pathlib import Path

from cntk_env.errors import CntkEnvError
from cntk_env.modernizing import project, releases
from cntk_env.projects import folder
from cntk_env.system.progress import say


def _release(text: str) -> frozenset[int]:
    title = re.sub(r"^(?:2\.0\.?)?(beta|rc) ?(\d+)(\.0)?$", r"\1 \2", text.lower())
    if title not in releases.RELEASES:
        known = ", ".join(each.replace(" ", "") for each in releases.RELEASES)
        raise argparse.ArgumentTypeError(f"{text!r} is none of {known}")
    return frozenset([releases.RELEASES.index(title)])


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the project's")
    text = "change the files, and keep each as .orig; default: print the patch"
    parser.add_argument("--write", action="store_true", help=text)
    text = "such as beta7 or rc1; default: what the code itself shows"
    parser.add_argument("--written-for", type=_release, metavar="RELEASE", help=text)


def _write(changed: project.Changed, root: Path) -> list[str]:
    name = changed.path.relative_to(root)
    try:
        project.write(changed)
    except FileExistsError:
        return [f"{name}: it was left alone, since {name}.orig exists; move that away"]
    except OSError as error:
        return [f"{name}: it was left alone: {error.strerror}"]
    say(f"Changed {name}")
    return []


def run(args: argparse.Namespace) -> int:
    root = args.folder.absolute()
    if not root.is_dir():
        raise CntkEnvError(f"{args.folder} is no folder")
    paths, notes = folder.own_sources(root)
    outcome = project.Project(root, paths).modernize(args.written_for or releases.ALL)
    notes += outcome.notes
    for changed in outcome.changed:
        if args.write:
            notes += _write(changed, root)
        else:
            sys.stdout.buffer.write(project.patch_for(changed, root))
    sys.stdout.flush()
    if not outcome.changed:
        say("Nothing was changed." if notes else "Nothing needs to change.")
    elif not args.write:
        say("That is the patch. --write applies it, and keeps each file as .orig.")
    if notes:
        say("\n  ".join(["These need a person:", *notes]))
    return int(bool(notes))
