import argparse
from pathlib import Path

from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.projects import locks
from cntk_env.system import files, host


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    text = "default: cntk-lock.yml. Only an earlier lock is replaced"
    parser.add_argument(
        "--output", type=Path, default=Path("cntk-lock.yml"), metavar="FILE", help=text
    )


def run(args: argparse.Namespace) -> int:
    environment, path = locate.find_cntk(args.name, args.prefix), args.output
    if path.suffix.lower() not in (".yml", ".yaml"):
        raise UsageError("the name after --output must end in .yml")
    if not environment.stack or environment.provider is not environment:
        raise CntkEnvError(
            f"{environment.prefix} does not hold our stack, so a lock could not make it"
        )
    if path.exists() and not locks.read(path):
        raise CntkEnvError(f"{path} exists, and was left as it is; choose another --output")
    lock, left_out = locks.of(environment)
    files.write_atomically(path, locks.text_of(lock))
    again = ["cntk-env", "create", "--from", path, *["--venv", "DIR"] * lock.is_virtual]
    print(f"Wrote {path}. This makes the environment again:\n    {host.quote(*again)}")
    if left_out:
        print("It leaves out:", *left_out, sep="\n  ")
    return 0
