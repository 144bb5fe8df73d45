"""Settles a project's CNTK release, device and Python."""

import re
from dataclasses import dataclass
from datetime import date

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from cntk_env import catalog
from cntk_env.errors import CntkEnvError
from cntk_env.projects.reading import CNTK_WHEEL, Project, Wish, no_cntk
from cntk_env.system.progress import say

NAMES = ("cntk", "cntk-gpu", "cntk-cpu-stack", "cntk-gpu-stack")
MICROSOFTS = re.compile(r"cntk-py\d+")  # their ymls leave CNTK to a later pip install
DAY_OF_2_6 = date(2018, 9, 14)
EARLIER_RELEASES = ["2.5", "2.4", "2.3.1", "2.3", "2.2", "2.1", "2.0"]


@dataclass(frozen=True)
class Choices:
    release: str | None
    device: str | None
    python: str | None


def _specifiers(wish: Wish) -> SpecifierSet:
    """A beta or a later upload of a release counts as that release."""
    text = re.sub(r"\.?(beta|rc|post|\+)[\w.]*", "", wish.version)
    try:
        return SpecifierSet("==" + re.sub(r"\.?\*", ".*", text) if text[:1].isdigit() else text)
    except InvalidSpecifier:
        raise CntkEnvError(f"the version in {wish.text!r} cannot be read") from None


def _release(project: Project, wishes: list[Wish]) -> str | None:
    if not any(wish.version for wish in wishes):
        return None
    ours = list(catalog.load().releases)
    for release in ours + EARLIER_RELEASES:
        if all(release in _specifiers(wish) for wish in wishes):
            if release not in ours:
                say(f"We have no CNTK {release}, and take the nearest, {ours[-1]}.")
            return release if release in ours else ours[-1]
    asked = " and ".join(wish.text for wish in wishes)
    raise CntkEnvError(f"{project.path} asks for {asked}, which no release of CNTK meets")


def _of_its_time(project: Project) -> str | None:
    """Only where that matters is an earlier release taken than the newest."""
    telling, earliest = sorted(project.survey.code.telling), "2.5.1"
    if not telling or project.day >= DAY_OF_2_6:
        return None
    why = f"It is of {project.day}, and uses {telling[0]}, which later releases read otherwise"
    if not catalog.supports(earliest, catalog.default("python")):
        say(f"{why} than CNTK {earliest}. That one is for Linux only.")
        return None
    say(f"{why}. So it gets CNTK {earliest}.")
    return earliest


def _python(project: Project, wheels: list[re.Match[str]], release: str) -> str | None:
    wishes = [wish for wish in project.wishes if (wish.name, wish.kind) == ("python", "conda")]
    pins = [wish.version for wish in wishes if wish.version]
    pins += [f"{wheel[3]}.{wheel[4]}" for wheel in wheels if wheel[4]]
    if not pins:
        return None
    ours = [name for name in catalog.load().pythons if catalog.supports(release, name)]
    if not (exact := re.match(r"=*(\d)\.(\d+)", pins[0])):
        allowed = _specifiers(wishes[0])
        if found := next((name for name in ours if f"{name}.99" in allowed), None):
            return found
        raise CntkEnvError(f"CNTK {release} is not built for any {wishes[0].text}")
    major, minor = map(int, exact.groups())
    nearest = min(ours, key=lambda x: (Version(x).major != major, abs(Version(x).minor - minor)))
    if nearest != f"{major}.{minor}":
        say(f"CNTK {release} is not built for Python {major}.{minor}; the nearest is {nearest}.")
    return nearest


def _for_python(release: str, python: str | None) -> str:
    """The user's Python comes before the project's release."""
    if python not in catalog.load().pythons or catalog.supports(release, python or ""):
        return release
    nearest = [name for name in catalog.load().releases if catalog.supports(name, python or "")][-1]
    say(f"CNTK {release} is not built for Python {python}; the nearest that is, is {nearest}.")
    return nearest


def choose(project: Project, given: Choices) -> Choices:
    """What the command line gives comes before the project. `cntk-gpu` leaves the device to us."""
    known = given.python if given.python in catalog.load().pythons else catalog.default("python")
    wishes = [x for x in project.wishes if x.key in NAMES and x.applies_to(known or "")]
    asked = [wish for wish in wishes if wish.kind != "constraint"]
    is_implied = MICROSOFTS.fullmatch(project.name or "") or any(
        wish.key in (*NAMES, "cntkx") and wish.kind != "constraint" for wish in project.wishes
    )
    if not is_implied and not given.release:
        raise no_cntk(project)
    pinned = None if given.release else _release(project, wishes) or _of_its_time(project)
    release = given.release or (pinned and _for_python(pinned, given.python))
    catalog.require_known("CNTK", release or catalog.default("release"), catalog.load().releases)
    is_gpu = any("gpu" in wish.key or re.search(r"(?i)[/\\]GPU\b", wish.text) for wish in asked)
    is_cpu = not is_gpu and any(not wish.is_guessed for wish in asked)
    wheels = [found for wish in asked if (found := CNTK_WHEEL.search(wish.text))]
    python = given.python or _python(project, wheels, release or catalog.default("release"))
    if not python and project.survey.code.is_python_2:
        say("Its scripts are written for Python 2, so it gets Python 2.7.")
        python = "2.7"
    return Choices(release, given.device or ("cpu" if is_cpu else None), python)
