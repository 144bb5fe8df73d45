import argparse
import os
from datetime import date
from pathlib import Path

from cntk_env.check import training
from cntk_env.commands import options
from cntk_env.creating import steps
from cntk_env.creating.request import Created, Request
from cntk_env.environments import jupyter, venv
from cntk_env.environments.base import Environment
from cntk_env.state import clients
from cntk_env.state.home import Home
from cntk_env.system import host


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no date such as 2018-06-01") from None


def configure(parser: argparse.ArgumentParser) -> None:
    place = options.add_environment(parser, "cntk-py36, after the Python")
    place.add_argument("--venv", type=Path, metavar="DIR", help="use virtualenv and pip, not conda")
    parser.add_argument("--python", metavar="X.Y", help="default: 3.6; with --venv, also a path")
    options.add_device(parser, "GPU if one is usable")
    options.add_cuda(parser)
    parser.add_argument(
        "--cntk", metavar="RELEASE", help="default: the newest that this machine's GPU can run"
    )
    text = "add what CNTK's tutorials expect, also to an environment that exists"
    parser.add_argument("--full", action="store_true", help=text)
    text = "a project's folder, or its requirements.txt or environment.yml"
    parser.add_argument("--from", dest="project", type=Path, metavar="PATH", help=text)
    text = "with --from, take the dependencies of that day; default: that of the last commit"
    parser.add_argument("--as-of", type=_day, metavar="YYYY-MM-DD", help=text)
    parser.add_argument("--no-kernel", action="store_true", help="register no Jupyter kernel")


def _activation(home: Home, environment: Environment, name: str | None) -> str:
    prefix = environment.prefix
    if isinstance(environment, venv.VirtualEnvironment):
        return host.quote(".", prefix / "bin/activate")
    if set(str(prefix)) & set(host.BREAK_ACTIVATION):
        return host.quote("cntk-env", "run", "-p", prefix, "--", "bash")
    if client := clients.users_client(home):
        line = host.quote(client.name, "activate", name or prefix)
        if os.name == "nt" or "CONDA_SHLVL" in os.environ:  # each client's hook sets that
            return line
        words = (
            ["shell.bash", "hook"] if client.name == "conda" else ["shell", "hook", "-s", "bash"]
        )
        return f'eval "$({host.quote(*client.command, *words)})" && {line}'
    if os.name == "nt":
        return host.quote(home / "toolchain/condabin/conda.bat", "activate", name or prefix)
    hook = host.quote(".", home / "toolchain/etc/profile.d/conda.sh")
    return f"{hook} && {host.quote('conda', 'activate', name or prefix)}"


def _report_on_project(created: Created) -> bool:
    if created.report.working:
        print(f"These imports work: {', '.join(created.report.working)}.")
    if problems := created.planned.unmet + created.report.failures:
        print("The environment is made, but:", *problems, sep="\n  ")
    return not problems


def run(args: argparse.Namespace) -> int:
    home = Home.locate()
    request = Request(
        name=args.name,
        prefix=args.venv or args.prefix,
        is_virtual=bool(args.venv),
        python=args.python,
        release=args.cntk,
        device=options.device(args),
        cuda=args.cuda,
        full=args.full,
        project=args.project,
        as_of=args.as_of,
    )
    created = steps.create(home, request)
    environment = created.environment
    if notes := created.planned.changes + created.report.repairs:
        print(f"Notes on {args.project}:", *notes, sep="\n  ")
    result = training.run(environment, is_new=True)
    print(training.describe(environment, result))
    is_ready = _report_on_project(created)
    if not args.no_kernel:
        print(f'Jupyter now lists the kernel "{jupyter.install(environment).title}".')
    print(f"Activate {environment.title} with:\n    {_activation(home, environment, created.name)}")
    return 0 if result.status == "ok" and is_ready else 1
