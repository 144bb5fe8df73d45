import argparse
from pathlib import Path

from cntk_env.commands import options
from cntk_env.errors import CntkEnvError
from cntk_env.shipping import ymls
from cntk_env.system import files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    parser.add_argument("--output", type=Path, default=Path("envs"), metavar="DIR")
    options.add_cuda(parser, "the solver chooses")


def run(args: argparse.Namespace) -> int:
    texts = ymls.render(options.CHANNEL_NAME, args.cuda or "")
    wanted = {args.output / name: text for name, text in texts.items()}
    found = {path: path.read_text("utf-8-sig", "replace") for path in wanted if path.exists()}
    stale = [path for path in wanted if found.get(path) != wanted[path]]
    if args.check and stale:
        raise CntkEnvError(f"out of date: {', '.join(map(str, stale))}; run `cntk-env envs`")
    for path in stale:
        if path in found and not ymls.is_generated(found[path]):
            raise CntkEnvError(f"{path} was not written by cntk-env; move it, or use --output")
    for path in stale:
        files.write_atomically(path, wanted[path])
        print(path)
    return 0
