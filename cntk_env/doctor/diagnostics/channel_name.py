"""The channel's name in .condarc leads to a channel, and to nothing else."""

from functools import partial

from cntk_env.channel import registration
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair, list_briefly
from cntk_env.state.home import Home
from cntk_env.system import host


def _register(name: str) -> None:
    with Home.locate().locked() as home:
        registration.register(home, name)


def check(facts: Facts) -> Finding:
    entries = registration.entries()
    for entry in entries:
        if not entry.folder.exists():
            fault = f"stands for {entry.folder}, which has been moved or deleted"
        elif entry.holds_conda_forge:
            fault = "includes conda-forge, so conda gives that name to all of its packages"
        else:
            continue
        message = f"{entry.name} in {entry.file} {fault}"
        fix = host.quote("cntk-env", "channel", "register", entry.name)
        if not (Home.locate() / "channel/cntk-env.json").exists():
            return Finding("warn", message, f"cntk-env channel build && {fix}")
        repair = Repair(f"register {entry.name} again", partial(_register, entry.name))
        return Finding("warn", message, fix, (repair,))
    if not entries:
        return Finding("skip", "the channel is not registered")
    return Finding("ok", list_briefly(f"{entry.name} is {entry.folder}" for entry in entries))
