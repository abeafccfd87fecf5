"""A campaign's tasks and people in memory. Planning works on this, so a preview writes nothing."""

from dataclasses import dataclass, field
from typing import NamedTuple

from evalcore.protocols.base import AnyProtocol, Json, Segment
from evalcore.text import fold

Condition = tuple[str | None, ...]  # the models on a screen


@dataclass(slots=True, eq=False)
class PlannedItem:
    dataset_id: int
    segment_id: int | None
    model: str | None
    purpose: str
    control: str | None = None
    texts: Json | None = None
    setup: Json | None = None
    expected: Json | None = None
    id: int | None = None


@dataclass(slots=True, eq=False)
class Task:
    items: list[PlannedItem]
    language: str = ""
    segment: Segment | None = None
    kind: str = "judge"
    holders: int = 0  # evaluators who have done it or are due to
    excluded: bool = False  # its output is out of the scores
    id: int | None = None

    @property
    def purpose(self) -> str | None:
        return self.items[0].purpose if self.items else None

    @property
    def condition(self) -> Condition:
        return tuple(item.model for item in self.items)


class Screen(NamedTuple):
    """A task as one evaluator will meet it."""

    task: Task
    items: list[PlannedItem]


@dataclass(slots=True, eq=False)
class Member:
    name: str
    status: str = "active"
    held: list[Task] = field(default_factory=list)  # test tasks, done or due
    met: set[int] = field(default_factory=set)  # segments that they cannot be given (again)
    screens: list[Screen] = field(default_factory=list)  # to be stored, in order
    begun: bool = False  # their session's opening, with its practice, has been seated
    position: int = 0  # of their last stored assignment
    id: int | None = None
    person_id: int | None = None  # of a newcomer who is already known


@dataclass(eq=False)
class Workload:
    protocol: AnyProtocol
    people: list[Member]
    tests: list[Task] = field(default_factory=list)
    extras: list[Task] = field(default_factory=list)  # practice, calibration and qualification

    def active(self) -> list[Member]:
        return [person for person in self.people if person.status == "active"]

    def speaks(self, person: Member, language: str) -> bool:
        spoken = self.protocol.settings.evaluator_languages.get(person.name)
        return spoken is None or language in spoken

    def may_judge(self, person: Member, task: Task) -> bool:
        segment = task.segment
        wrote_it = segment and segment.translator and fold(segment.translator) == fold(person.name)
        return self.speaks(person, task.language) and not (self.protocol.settings.bar_translators and wrote_it)

    def give(self, person: Member, tasks: list[Task]) -> None:
        person.held += tasks
        for task in tasks:
            task.holders += 1
        self.meet(person, tasks)

    def meet(self, person: Member, tasks: list[Task]) -> None:
        if self.protocol.once_per_segment:
            person.met.update(task.segment.id for task in tasks if task.segment)
