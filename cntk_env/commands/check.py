import argparse
import json

from cntk_env.check import expectations, suite, training
from cntk_env.commands import options
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.errors import UsageError
from cntk_env.state.home import Home
from cntk_env.system import files, require_linux
from cntk_env.system.progress import say


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("--device", choices=("auto", "cpu", "gpu"), default="auto")
    text = "run CNTK's own tests, on the CPU; with words, the files that have one in their name"
    parser.add_argument("--suite", nargs="*", metavar="WORD", help=text)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _suite(environment: Environment, args: argparse.Namespace) -> int:
    if args.device == "gpu":
        raise UsageError("--suite runs on the CPU only")
    home = Home.locate().claim()
    cases = suite.run(home, environment, args.suite)
    log = home.new_log("suite")
    files.write_atomically(log, "".join(f"{c.outcome} {c.name}\n{c.detail}\n" for c in cases))
    say(f"Every result and traceback is in {log}")
    summary = expectations.judge(environment, cases)
    print(json.dumps(summary.as_json()) if args.json else summary)
    return 0 if summary.is_ok else 1


def run(args: argparse.Namespace) -> int:
    environment = locate.find_cntk(args.name, args.prefix)
    if args.suite is not None:
        require_linux("--suite")
        return _suite(environment, args)
    result = training.run(environment, args.device)
    print(json.dumps(result.as_json()) if args.json else training.describe(environment, result))
    return 0 if result.status == "ok" else 1
