"""Who gets what. Each file here exports a `POLICY`, and its name is a value of the setting `assignment`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from importlib import import_module
from math import inf
from random import Random
from typing import NamedTuple

from evalcore.campaigns.assignment.guide import Guide
from evalcore.campaigns.assignment.workload import Member, Task, Workload
from evalcore.protocols.settings import Settings


class Deal:
    """A policy's answer: tasks given and taken away. It holds the rules that bind every policy."""

    def __init__(self, work: Workload) -> None:
        self.work = work
        self.given: dict[Member, list[Task]] = defaultdict(list)
        self.taken: dict[Member, set[Task]] = defaultdict(set)
        self.holders = defaultdict(set, {task: set(task.holders) for task in work.tests})
        self.held = {member: member.held for member in work.people}
        self.models = {member: Counter(member.models) for member in work.people}
        self.chosen: dict[int, set[str]] = {}  # by segment: the models that an adaptive policy picked for it
        self.guide: Guide | None = None  # the request's, after those picks
        self._by_segment = work.protocol.once_per_segment
        self._met = {(member, self._once(task)) for task in work.tests if self._by_segment for member in task.holders}

    def _once(self, task: Task) -> int | None:
        return task.items[0].segment_id

    def missing(self, task: Task) -> int:
        """How many more evaluators a task wants. Below 0, it has more than enough."""
        return task.wanted - len(self.holders[task])

    def room(self, member: Member) -> float:
        return max(0, (self.work.protocol.settings.work_limit or inf) - self.held[member])

    def allows(self, member: Member, task: Task) -> bool:
        segment = self._once(task)
        if self._by_segment and ((member, segment) in self._met or member.seen.get(segment or 0, task) is not task):
            return False
        return member not in self.holders[task] and self.work.may_judge(member, task)

    def give(self, member: Member, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.holders[task].add(member)
            self._count(member, task, 1)
            if task in self.taken[member]:
                self.taken[member].remove(task)
            else:
                self.given[member].append(task)

    def take(self, member: Member, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.holders[task].remove(member)
            self._count(member, task, -1)
            self.taken[member].add(task)

    def _count(self, member: Member, task: Task, step: int) -> None:
        self.held[member] += step
        for model in task.condition:
            self.models[member][model] += step
        if self._by_segment:
            (self._met.add if step > 0 else self._met.discard)((member, self._once(task)))


class Request(NamedTuple):
    members: list[Member]  # those who may be given work now
    rng: Random
    rebalance: bool = False  # unfinished work may move, as the team or the conditions have changed
    guide: Guide | None = None  # in an adaptive round


class Policy(NamedTuple):
    """`choose` is pure: it reads nothing but its arguments and changes neither. It may give tasks of its own making."""

    choose: Callable[[Workload, Request], Deal]
    on_demand: bool  # it leases work to one evaluator as they ask, rather than dealing to all in advance


def policy_of(settings: Settings) -> Policy:
    policy: Policy = import_module(f"{__name__}.{settings.assignment}").POLICY
    return policy
