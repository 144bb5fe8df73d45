"""The order of a build. Only a package's test waits for what the package needs at run time."""

from dataclasses import dataclass
from functools import cache

from cntk_env.channel.recipes import Target, is_ours
from cntk_env.system import LINUX_64


@dataclass(frozen=True)
class Step:
    target: Target
    builds: bool
    finishes: bool  # tests the package, and adds it to the channel

    @property
    def requirements(self) -> list[list[str]]:
        """Lists the sets of packages to fetch for the system that builds."""
        to_build, to_host, to_run = self.target.requirement_sets
        if self.target.platform != LINUX_64:
            return [to_build]
        if not self.finishes:  # the test will find most of its packages fetched
            to_run = [spec for spec in to_run if not is_ours(spec.split()[0])]
        return [to_build, to_host, to_run] if self.builds else [to_run]


def order(graph: dict[Target, set[Target]], missing: list[Target]) -> dict[Step, set[Step]]:
    """Maps each step to those that it waits for."""
    steps: dict[Step, set[Step]] = {}

    @cache
    def last_step(target: Target) -> Step:
        before = {last_step(other) for other in graph[target].intersection(missing)}
        names = {spec.split()[0] for specs in target.requirement_sets[:2] for spec in specs}
        before_building = {step for step in before if step.target.name in names}
        last = Step(target, builds=True, finishes=True)
        if before != before_building and target.platform == LINUX_64:
            first, last = Step(target, True, False), Step(target, False, True)
            steps[first] = before_building
            before.add(first)
        steps[last] = before
        return last

    for target in missing:
        last_step(target)
    return steps


def depth(steps: dict[Step, set[Step]], step: Step) -> int:
    """Counts the longest chain of steps that waits for this one."""
    return max((1 + depth(steps, s) for s, before in steps.items() if step in before), default=0)
