import argparse
import json
import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext

from cntk_env import __version__, environments
from cntk_env.commands import options
from cntk_env.doctor import profile, report
from cntk_env.doctor.examine import examine
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.errors import UsageError
from cntk_env.system.progress import say, step


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_environment(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="a report to paste in a bug")
    parser.add_argument("--profile", metavar="NAME", help="a toolchain: build or tensorflow-power")
    parser.add_argument("--fix", action="store_true", help="repair what can be, after asking")
    parser.add_argument("-y", "--yes", action="store_true", help="with --fix: do not ask")
    parser.add_argument(
        "--dry-run", action="store_true", help="with --fix: only show; fail if there is work to do"
    )


def _repairs(findings: Mapping[str, Finding]) -> list[Repair]:
    return list(dict.fromkeys(r for finding in findings.values() for r in finding.repairs))


def _agreed(args: argparse.Namespace, repairs: list[Repair]) -> bool:
    say("\n".join(["--fix will:", *(f"  - {repair.description}" for repair in repairs)]))
    if args.dry_run or args.yes:
        return not args.dry_run
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() in ("y", "yes"):
        return True
    say("\nNothing was changed. --yes answers for you.")
    return False


def _profile(args: argparse.Namespace) -> int:
    if args.fix:
        raise UsageError("--fix does not go with --profile")
    is_named = args.name is not None or args.prefix
    prefix = locate.find(args.name, args.prefix).prefix if is_named else locate.active()
    findings = profile.examine(args.profile, prefix)
    sections = {"tool": [f"cntk-env {__version__}"]} if args.verbose else {}
    as_json = json.dumps(report.as_json(findings, sections) | {"profile": args.profile})
    print(as_json if args.json else report.as_text(findings, sections))
    return int(any(finding.is_failure for finding in findings.values()))


def _lock_of(environment: Environment) -> AbstractContextManager[None]:
    """Some repairs, such as a kernel's, also serve an environment that is not ours to write to."""
    is_ours = environment.stack and os.access(environment.prefix, os.W_OK)
    return environment.locked() if is_ours else nullcontext()


def run(args: argparse.Namespace) -> int:
    if (args.yes or args.dry_run) and not args.fix:
        raise UsageError("--yes and --dry-run go with --fix")
    if args.profile is not None:
        return _profile(args)
    prefix = locate.find(args.name, args.prefix).prefix
    findings, facts = examine(environments.at(prefix))

    # One repair can uncover the next fault. None is tried twice.
    tried: list[Repair] = []
    while args.fix and (repairs := [r for r in _repairs(findings) if r not in tried]):
        if not _agreed(args, repairs):
            break
        for repair in repairs:
            with step(repair.description), _lock_of(environments.at(prefix)):
                repair.apply()
        tried += repairs
        findings, facts = examine(environments.at(prefix))
    if args.fix and not tried and not _repairs(findings):
        say("There is nothing that --fix can repair.")

    sections = report.details(facts) if args.verbose else {}
    as_json = json.dumps(report.as_json(findings, sections) | {"prefix": str(prefix)})
    print(as_json if args.json else f"{prefix}\n{report.as_text(findings, sections)}")
    failed = any(finding.is_failure for finding in findings.values())
    return int(failed or (args.dry_run and bool(_repairs(findings))))
