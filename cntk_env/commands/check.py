import argparse
import json

from cntk_env.commands import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("--device", choices=("auto", "cpu", "gpu"), default="auto")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    from cntk_env import locate
    from cntk_env.check import training

    environment = locate.find_cntk(args.name, args.prefix)
    result = training.run(environment, args.device)
    print(json.dumps(result.as_json()) if args.json else training.describe(environment, result))
    return 0 if result.status == "ok" else 1
