import argparse
import json

from cntk_env.check import expectations, suite, training
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.state.home import Home
from cntk_env.system import files, require_linux
from cntk_env.system.progress import say


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("--device", choices=("auto", "cpu", "gpu"), default="auto")
    text = "compare the GPU with the CPU on every kind of work that reaches its libraries"
    parser.add_argument("--thorough", action="store_true", help=text)
    text = "run CNTK's own tests; with words, the files that have one in their name"
    parser.add_argument("--suite", nargs="*", metavar="WORD", help=text)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _suite(environment: Environment, args: argparse.Namespace) -> int:
    device = "gpu" if args.device == "gpu" else "cpu"
    if device == "gpu" and not (choice := training.choose(environment, device)).card:
        raise CntkEnvError(f"no GPU can be used: {choice.message}")
    home = Home.locate().claim()
    with home.runners_locked():
        cases = suite.run(home, environment, args.suite, device)
    log = home.new_log("suite")
    files.write_atomically(log, "".join(f"{c.outcome} {c.name}\n{c.detail}\n" for c in cases))
    say(f"Every result and traceback is in {log}")
    summary = expectations.judge(environment, cases, device)
    print(json.dumps(summary.as_json()) if args.json else summary)
    return 0 if summary.is_ok else 1


def run(args: argparse.Namespace) -> int:
    if args.thorough and (args.device == "cpu" or args.suite is not None):
        raise UsageError("--thorough is for a GPU, and does not go with --device cpu or --suite")
    environment = locate.find_cntk(args.name, args.prefix)
    if args.suite is not None:
        require_linux("--suite")
        return _suite(environment, args)
    result = training.run(environment, args.device, args.thorough)
    print(json.dumps(result.as_json()) if args.json else training.describe(environment, result))
    return 0 if result.status == "ok" else 1
