"""A campaign's tasks and evaluators in memory. Plans and policies work on these, and never on the database."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from evalcore.protocols.base import AnyProtocol, Json, Segment
from evalcore.text import fold

K = TypeVar("K", bound=Hashable)
Condition = tuple[str | None, ...]  # the models on a screen
# `sent` is open and may be on the evaluator's screen. `expired` is open, but its lease has run out.
Hold = Literal["open", "sent", "expired", "done"]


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
    unasked: str | None = None  # why it is not shown: shared, carried or tie
    same_as: "PlannedItem | None" = None  # the item whose judgments it shares
    also: tuple[str, ...] = ()  # the other models that gave this text
    chosen: bool | None = None  # in an adaptive round, once its segment has been handed out


@dataclass(slots=True, eq=False)
class Task:
    items: list[PlannedItem]  # those that are shown
    language: str = ""
    segment: Segment | None = None
    kind: str = "judge"
    wanted: int = 0  # evaluators
    holders: dict["Member", Hold] = field(default_factory=dict)
    id: int | None = None
    unasked: tuple[PlannedItem, ...] = ()  # to be stored with it. A task that is loaded comes without them

    def set_aside(self) -> None:
        """Take the items that have been marked as unasked off the screen."""
        self.unasked += tuple(item for item in self.items if item.unasked)
        self.items = [item for item in self.items if not item.unasked]

    @property
    def models(self) -> list[str]:
        """All those that its judgments count for."""
        return [model for item in self.items for model in (item.model, *item.also) if model]

    @property
    def purpose(self) -> str | None:
        return self.items[0].purpose if self.items else None

    @property
    def condition(self) -> Condition:
        return tuple(item.model for item in self.items if item.purpose != "control")


class Screen(NamedTuple):
    """A task as one evaluator will meet it."""

    task: Task
    items: list[PlannedItem]


@dataclass(slots=True, eq=False)
class Member:
    """One of a campaign's evaluators. The counts cover the whole campaign, however few of its tasks are loaded."""

    name: str
    status: str = "active"
    held: int = 0  # test screens, done or due
    models: Counter[str | None] = field(default_factory=Counter)  # the outputs on those screens
    # Segments that they saw and do not hold, each with the one task in which it may come back, if any.
    seen: dict[int, Task | None] = field(default_factory=dict)
    screens: list[Screen] = field(default_factory=list)  # to be stored, in order
    begun: bool = False  # their session's opening, with its practice, has been queued
    position: int = 0  # of their last stored assignment
    id: int | None = None
    person_id: int | None = None  # of a newcomer who is already known


@dataclass(eq=False)
class Workload:
    protocol: AnyProtocol
    people: list[Member]
    tests: list[Task] = field(default_factory=list)
    extras: list[Task] = field(default_factory=list)  # practice, calibration and qualification
    unasked: list[Task] = field(default_factory=list)  # a new plan's tasks that have nothing left to show

    def speaks(self, member: Member, language: str) -> bool:
        spoken = self.protocol.settings.evaluator_languages.get(member.name)
        return spoken is None or language in spoken

    def may_judge(self, member: Member, task: Task) -> bool:
        translator = self.protocol.settings.bar_translators and task.segment and task.segment.translator
        return self.speaks(member, task.language) and not (translator and fold(translator) == fold(member.name))

    @property
    def keeps_units_whole(self) -> bool:
        """Even at the cost of uneven loads: a document is read whole, and a baseline beside its rivals."""
        return bool(self.protocol.settings.context or self.protocol.settings.baseline)

    def unit(self, task: Task) -> Hashable:
        """What stays with one evaluator: a document where context is shown, else a segment."""
        assert task.segment
        document = self.protocol.settings.context and task.segment.document
        return (task.segment.dataset_id, document) if document else task.segment.id

    def units(self, tasks: Iterable[Task]) -> list[list[Task]]:
        return list(grouped(tasks, self.unit).values())


def grouped(tasks: Iterable[Task], key: Callable[[Task], K]) -> dict[K, list[Task]]:
    groups: dict[K, list[Task]] = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return groups
