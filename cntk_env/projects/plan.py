"""Decides what is installed beside the stack, and says what differs from the project's file."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.request import url2pathname

from packaging.utils import canonicalize_name

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.projects.reading import Project, Wish, ask_worker
from cntk_env.state.home import Home

USUAL_CHANNELS = ("defaults", "conda-forge", "anaconda", "nodefaults", "ourchannel", "")


@dataclass
class Plan:
    conda: list[str] = field(default_factory=list)
    pip: list[Wish] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)


def wants_keras(project: Project) -> bool:
    return any(wish.key == "keras" and wish.kind != "constraint" for wish in project.wishes)


def _why_left_out(wish: Wish, supplied: dict[str, str]) -> str | None:
    if wish.key in supplied:
        return f"our stack supplies {supplied[wish.key]}"
    reasons = catalog.read_yaml(Path(__file__).with_name("left_out.yaml"))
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


def make(home: Home, project: Project, variant: Variant, stack: list[str]) -> Plan:
    wishes = [_for_pip(x) if x.build == "pypi_0" else x for x in project.wishes]
    public = [x for x in wishes if x.kind == "conda" and x.channel in USUAL_CHANNELS]
    pins = {x.name: x.version for x in public if not _why_left_out(x, {})}
    has_our_keras = "cntk-keras" in stack
    if has_our_keras:
        pins = {name: pin for name, pin in pins.items() if not name.startswith("keras")}
    tested = dict(pin.replace("-base", "").split("=")[:2] for pin in variant.python_entry.full)
    job = {"channel": str(home / "channel"), "stack": stack, "pins": pins, "tested": tested}
    fitted = ask_worker(home, "fit_project.py", job, f"meet the pins of {project.path}")
    supplied = {str(canonicalize_name(name)): x for name, x in fitted["supplied"].items()}
    if has_our_keras:
        keras = f"Keras {supplied['cntk-keras']}, with CNTK as its backend"
        supplied |= dict.fromkeys(
            ["keras", "keras-base", "keras-gpu", "keras-applications", "keras-preprocessing"], keras
        )

    plan = Plan(conda=[f"{name}=={version}" for name, version in fitted["versions"].items()])
    for wish in wishes:
        if why := _why_left_out(wish, supplied):
            plan.changes += [f"left out {wish.text}: {why}"] * (wish.kind != "constraint")
        elif wish.kind != "conda" and _is_gone(wish):
            plan.changes.append(_not_from_elsewhere(wish, "its file is gone"))
        elif wish.kind != "conda":
            plan.pip.append(wish)
        elif wish not in public:
            plan.changes.append(_not_from_elsewhere(wish, "we use no channel but conda-forge"))
        elif wish.name in fitted["unknown"]:
            plan.changes.append(_not_from_elsewhere(wish, "conda-forge does not have it"))
        elif wish.name in fitted["raised"]:
            found = f"{wish.name} {fitted['versions'][wish.name]}"
            plan.changes.append(
                f"took {found} for {wish.text}: conda-forge has no build of that which fits"
            )
    if any(wish.build for wish in wishes):
        plan.changes.append("dropped the build strings: they belong to one system and channel")
    if others := [name for name in project.channels if name not in USUAL_CHANNELS]:
        plan.changes.append(f"did not use the channels {', '.join(others)}: only conda-forge")
    return plan
