"""Decides what is installed beside the stack, and says what differs from the project's file."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

from packaging.utils import canonicalize_name

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.projects import dating, folder, well_known
from cntk_env.projects.reading import WINDOWS_WHEEL, Project, Wish, ask_worker
from cntk_env.state.home import Home
from cntk_env.system import WIN_64, host

USUAL_CHANNELS = ("defaults", "conda-forge", "anaconda", "nodefaults", "ourchannel", "")
NUMERIC = ("numpy", "scipy")  # CNTK needs them, and a project may have its say
OF_KERAS = ["keras", "keras-base", "keras-gpu", "keras-applications", "keras-preprocessing"]


@dataclass
class Plan:
    python: str = ""
    day: date = field(default_factory=date.today)
    unmet: list[str] = field(default_factory=list)  # the lines that could not be installed, and why
    conda: list[str] = field(default_factory=list)
    pip: list[Wish] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)


def wants_keras(project: Project) -> bool:
    return any(wish.key == "keras" and wish.kind != "constraint" for wish in project.wishes)


@cache
def _reasons_to_leave_out() -> dict[str, list[str]]:
    reasons = dict(catalog.read_yaml(Path(__file__).with_name("left_out.yaml")))
    if host.PLATFORM == WIN_64:
        del reasons["it is only for Windows"]
    return reasons


def _why_left_out(wish: Wish, supplied: dict[str, str]) -> str | None:
    if wish.key in supplied:
        return f"our stack supplies {supplied[wish.key]}"
    reasons = _reasons_to_leave_out()
    return next((why for why in reasons if re.fullmatch("|".join(reasons[why]), wish.key)), None)


def _for_pip(wish: Wish) -> Wish:
    version = "==" + wish.version.removesuffix(".*") if wish.version[:1].isdigit() else wish.version
    return replace(wish, text=wish.name + version, kind="plain")


def _is_gone(wish: Wish) -> bool:
    """In a conda environment, `pip freeze` names the folder that each package was built in."""
    found = re.search(r"@ *file://(\S+)", wish.text)
    return bool(found) and not Path(url2pathname(found[1] if found else "")).exists()


def _not_from_elsewhere(wish: Wish, why: str) -> str:
    """The same name in another place may be a stranger's package."""
    return f"left out {wish.text}: {why}. If PyPI's {wish.name} is the same, add it with pip"


def _as_of_today(wish: Wish, changes: list[str]) -> Wish:
    """Gives the line under which PyPI has that package today."""
    if wish.build == "pypi_0":
        wish = _for_pip(wish)
    if wish.kind == "conda" or _why_left_out(wish, {}):
        return wish
    if wish.key.startswith("opencv-") and WINDOWS_WHEEL.fullmatch(wish.text):
        wish = replace(wish, name="opencv")  # those were made by others, with other numbers
    if name := well_known.successor_of(wish.name):  # its versions are numbered differently
        changes.append(f"took {name} for {wish.text}: that is its name on PyPI")
        return Wish(name, wish.kind, name)
    if WINDOWS_WHEEL.fullmatch(wish.text):
        changes.append(f"took {wish.name}{wish.version} from PyPI, in place of {wish.text}")
        return replace(wish, text=wish.name + wish.version, hashes=())
    return wish


def _is_local_code(wish: Wish) -> bool:
    """To install a folder, pip would run its setup.py."""
    return not wish.name and not re.match(r"[\w+]+://(?!/)", wish.text) and ".whl" not in wish.text


def _fit(
    home: Home, project: Project, variant: Variant, stack: list[str], wishes: list[Wish], day: date
) -> Any:
    public = [x for x in wishes if x.kind == "conda" and x.channel in USUAL_CHANNELS]
    pins = {x.name: x.version for x in public if not _why_left_out(x, {})}
    if "cntk-keras" in stack:
        pins = {name: pin for name, pin in pins.items() if name not in OF_KERAS}
    # An old numpy gains a project little, and breaks much. So it is taken only for a pin.
    # scipy is of the project's day, since the packages that are built on it are.
    pins |= {"scipy": ""} | {x.key: x.version for x in wishes if x.key in NUMERIC and x.version}
    tested = variant.python_entry.full_versions
    job = {"channel": str(home / "channel"), "stack": stack, "pins": pins, "tested": tested}
    job |= {"day": str(day)}
    return ask_worker(home, "fit_project.py", job, f"meet the pins of {project.path}")


def _place(plan: Plan, wish: Wish, fitted: Any, supplied: dict[str, str], is_folder: bool) -> None:
    name = wish.key if wish.key in NUMERIC else wish.name
    if name in fitted["raised"] and (wish.kind == "conda" or name in NUMERIC):
        found = f"{name} {fitted['versions'][name]}"
        plan.changes.append(f"took {found} for {wish.text}: no build of that fits beside CNTK")
    elif name in NUMERIC and (name in fitted["versions"] or not wish.version):
        return
    elif why := _why_left_out(wish, supplied):
        is_news = wish.kind != "constraint" and not wish.is_guessed
        plan.changes += [f"left out {wish.text}: {why}"] * is_news
    elif wish.kind != "conda" and _is_gone(wish):
        plan.changes.append(_not_from_elsewhere(wish, "its file is gone"))
    elif wish.kind != "conda" and is_folder and _is_local_code(wish):
        plan.changes.append(f"left out {wish.text}: installing it would run the project's code")
    elif wish.kind != "conda":
        plan.pip.append(wish)
    elif wish.channel not in USUAL_CHANNELS:
        plan.changes.append(_not_from_elsewhere(wish, "we use no channel but conda-forge"))
    elif name not in fitted["versions"]:
        why = "conda-forge has no build of it that fits"
        if other := well_known.successor_of(name) or well_known.package_of(name):
            plan.pip.append(Wish(other, "plain", other))
            plan.changes.append(f"took PyPI's {other} for {wish.text}: {why}")
        else:
            plan.changes.append(_not_from_elsewhere(wish, why))


def make(home: Home, project: Project, variant: Variant, stack: list[str]) -> Plan:
    plan = Plan(variant.python, dating.within_the_time_of(variant.python, project.day))
    when = f"took the dependencies of {plan.day}"
    moved = f", the nearest day to {project.day} that suits Python {variant.python}"
    plan.changes.append(f"{when}{moved * (plan.day != project.day)} ({project.source_of_day})")
    wishes = [_as_of_today(x, plan.changes) for x in project.wishes if x.applies_to(variant.python)]
    fitted = _fit(home, project, variant, stack, wishes, plan.day)
    supplied = {str(canonicalize_name(name)): x for name, x in fitted["supplied"].items()}
    if "cntk-keras" in stack:
        keras = f"Keras {supplied['cntk-keras']}, with CNTK as its backend"
        supplied |= dict.fromkeys(OF_KERAS, keras)

    plan.conda = [f"{name}=={version}" for name, version in fitted["versions"].items()]
    for wish in wishes:
        _place(plan, wish, fitted, supplied, project.path.is_dir())
    if any(wish.build for wish in wishes):
        plan.changes.append("dropped the build strings: they belong to one system and channel")
    if others := [name for name in project.channels if name not in USUAL_CHANNELS]:
        plan.changes.append(f"did not use the channels {', '.join(others)}: only conda-forge")
    plan.changes += project.notes + project.survey.notes
    plan.changes += folder.foreign_modules(project.survey.compiled, variant.python)
    return plan
