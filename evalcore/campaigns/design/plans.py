"""Plans a campaign, and launches the plan."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd

from evalcore import protocols
from evalcore.campaigns import people
from evalcore.campaigns.assignment import budget
from evalcore.campaigns.assignment.policies import Deal, Request, policy_of
from evalcore.campaigns.assignment.snapshot import save_workload
from evalcore.campaigns.assignment.workload import Member, Task, Workload
from evalcore.campaigns.design import feasibility, samples, sharing
from evalcore.campaigns.design.arrival import in_arrival_order
from evalcore.campaigns.design.double_judging import plan_twice
from evalcore.campaigns.design.feasibility import Obstacle, Unmet
from evalcore.campaigns.design.order import hand_out, queue_test, trim_to_team
from evalcore.campaigns.design.samples import load_segments
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.campaigns.monitoring.effort import Effort, pay_rates, planned_effort
from evalcore.errors import InvalidInput, listing
from evalcore.people.records import clean_name
from evalcore.protocols.base import AnyProtocol, Item, Json, Segment
from evalcore.reports.pace import expected_pace
from evalcore.store.bulk import in_bulk
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, dataset_ids, load_campaign
from evalcore.store.session import Session, now

D = TypeVar("D", bound="Draft")
_PREVIEWS = 100


@dataclass(frozen=True)
class Plan:
    """`shares` says who gets how much; `examples` holds one screen of each of the first segments."""

    settings: Json
    shares: pd.DataFrame
    segments: int
    models: list[str]
    judgments: int
    examples: list[list[Item]]
    left_out: list[str]
    blanks: list[str]  # sentences on the empty outputs and missing references in the sample
    saved: int  # the judgments that identical outputs and an earlier round spare
    savings: list[str]  # the same in sentences
    effort: Effort  # hours and cost


@cached
@in_bulk()
def plan_campaign(
    store: Store,
    datasets: Sequence[str],
    preset: str,
    evaluators: int | Sequence[str],
    settings: Mapping[str, Any] | None = None,
) -> Plan:
    """What `create_campaign` would do, without doing it. Raises `Unmet` if the design does not fit."""
    with store.read() as db:
        return fit(db, datasets, preset, evaluators, dict(settings or {})).summary()


@in_bulk()
def create_campaign(
    store: Store,
    name: str,
    datasets: Sequence[str],
    preset: str,
    evaluators: int | Sequence[str],
    settings: Mapping[str, Any] | None = None,
) -> Plan:
    """Launch a campaign. `evaluators` is a list of names, or how many; `settings` replace the preset's."""
    with store.read() as db:
        draft = fit(db, datasets, preset, evaluators, dict(settings or {}))
    plan = draft.summary()
    store.write(lambda db: launch(db, name, preset, draft.datasets, draft.work))
    return plan


def launch(db: Session, name: str, preset: str, datasets: list[int], work: Workload) -> Campaign:
    """Store a plan as an open campaign."""
    name = clean_name(name, "campaign")
    if db.value("SELECT 1 FROM campaigns WHERE name = ?", name):
        raise InvalidInput(f"There is already a campaign '{name}'. Choose another name.")
    if db.value("SELECT count(*) FROM datasets WHERE list_contains(?, id)", datasets) < len(datasets):
        raise InvalidInput("A dataset was removed while the campaign was being planned.")
    (id_,) = db.new_ids(1)
    row = {"id": id_, "name": name, "protocol": work.protocol.name, "preset": preset, "state": "open"}
    db.insert("campaigns", [row | {"settings": work.protocol.settings.model_dump_json(), "created_at": now()}])
    db.insert("campaign_datasets", [{"campaign_id": id_, "dataset_id": dataset} for dataset in datasets])
    campaign = load_campaign(db, id_)
    save_workload(db, campaign, work)
    if work.protocol.settings.is_adaptive:
        budget.fit(db, campaign)
    return campaign


@cached
@in_bulk()
def level_needs(
    store: Store, datasets: Sequence[str], preset: str, settings: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """How many evaluators (for each language), judgments and models each of a preset's levels takes."""
    protocol = protocols.from_preset(preset, settings)
    with store.read() as db:
        tests = Draft(db, datasets, protocol, 0).work.tests
    conditions, items = feasibility.conditions_of(tests), sum(len(task.items) for task in tests)
    rows = [
        (
            name,
            feasibility.needed_evaluators(protocol, conditions, level.judgments),
            level.judgments * items,
            level.models,
        )
        for name, level in protocol.settings.levels.items()
    ]
    return pd.DataFrame(rows, columns=["level", "evaluators", "judgments", "models"])


@cached
def dataset_example(store: Store, dataset: str, preset: str) -> list[Item]:
    """The items of one screen that a preset would make from a dataset's first segments, if it can."""
    protocol = protocols.from_preset(preset)
    with store.read() as db, suppress(InvalidInput):
        first = db.column(
            "SELECT id FROM segments WHERE dataset_id = ? ORDER BY id LIMIT 50", dataset_ids(db, dataset)[0]
        )
        for segment in samples.draw(protocol, load_segments(db, "id", first, None)):
            return _example(samples.tasks_of(protocol, segment)[-1])
    return []


def fit(db: Session, datasets: Sequence[str], preset: str, evaluators: int | Sequence[str], changes: Json) -> "Draft":
    return fitting(lambda mends: Draft(db, datasets, protocols.from_preset(preset, changes | mends), evaluators))


def fitting(make: Callable[[Json], D]) -> D:
    """The draft that `make` gives with nothing changed. If it has obstacles, `Unmet` says which changes would do."""
    draft = make({})
    if not draft.obstacles:
        return draft
    message = " ".join(obstacle.message for obstacle in draft.obstacles)
    nearest: Json = {}
    # One mend can uncover the next obstacle, so the offer is tried before it is made.
    for _ in range(8):
        if not draft.obstacles:
            raise Unmet(message, nearest)
        if draft.obstacles[0].mend is None:
            break
        nearest |= draft.obstacles[0].mend
        draft = make(nearest)
    raise Unmet(message)


class Draft:
    def __init__(
        self, db: Session, datasets: Sequence[str], protocol: AnyProtocol, evaluators: int | Sequence[str]
    ) -> None:
        if not datasets:
            raise InvalidInput("Choose at least one dataset.")
        self.datasets = list(dict.fromkeys(id_ for name in datasets for id_ in dataset_ids(db, name)))
        members = people.newcomers(db, protocol, evaluators)
        offered = db.column("SELECT language FROM datasets WHERE list_contains(?, id)", self.datasets)
        spoken = people.languages_by_evaluator(db, protocol, members, offered)
        protocol = type(protocol)(protocol.settings.model_copy(update={"evaluator_languages": spoken}))
        self.work = Workload(protocol, members)
        self.deal = Deal(self.work)
        self.left_out: list[str] = []
        self.blanks: list[str] = []
        self.obstacles = list(feasibility.in_settings(protocol)) or self._sample(db) or self._staff(db) or self._deal()
        spread = self.work.tests[:: max(1, len(self.work.tests) // _PREVIEWS)]
        self.pace = expected_pace(db, protocol, [item for task in spread for item in _example(task)])
        self.rates = pay_rates(db, members)

    def _sample(self, db: Session) -> list[Obstacle]:
        protocol, settings = self.work.protocol, self.work.protocol.settings
        obstacles: list[Obstacle] = []
        spoken: set[str] = set()
        models: set[str] = set()
        drawn: list[Segment] = []
        for id_ in self.datasets:
            name, language = db.rows("SELECT name, language FROM datasets WHERE id = ?", id_)[0]
            segments = load_segments(db, "dataset_id", [id_], settings.models)
            models.update(*(segment.outputs for segment in segments))
            # The first dataset of each language also supplies the segments to practise on.
            aside = 0 if language in spoken else settings.practice + settings.qualification
            usable = self._draw(db, name, segments, aside)
            obstacles += feasibility.in_dataset(protocol, name, segments, usable, aside)
            if len(usable) < len(segments):
                self.left_out += feasibility.reasons_left_out(protocol, name, segments)
            tests, spare = usable[: max(0, len(usable) - aside)], usable[max(0, len(usable) - aside) :]
            self.work.extras += samples.set_aside(protocol, spare[: settings.practice], "practice")
            self.work.extras += samples.set_aside(protocol, spare[settings.practice :], "qualification")
            if not spoken:
                self.work.extras += samples.calibration_tasks(settings, id_, language)
            drawn += tests[: settings.segments]
            self.blanks += feasibility.blanks(name, tests[: settings.segments])
            spoken.add(language)
        if settings.baseline and settings.baseline not in (settings.models or [settings.baseline]):
            raise InvalidInput(f"The baseline, {settings.baseline}, must be among the models.")
        if missing := [model for model in settings.models or [settings.baseline] if model and model not in models]:
            raise InvalidInput(f"These datasets have no outputs from: {listing(missing)}.")
        # Counted first, as a design that is too large may not even fit in memory.
        each = 1 if protocol.once_per_segment else min(2, len(self.work.people) + settings.join_limit) or 1
        self._check_size(feasibility.count_items(protocol, drawn), each)
        drawn = in_arrival_order(settings, drawn) if settings.is_adaptive and drawn else drawn
        tasks = [task for segment in drawn for task in samples.tasks_of(protocol, segment)]
        self._spare_work(db, tasks)
        self.work.tests = [task for task in tasks if task.items]
        self.work.unasked = [task for task in tasks if not task.items]
        obstacles += feasibility.in_languages(protocol, spoken)
        obstacles += feasibility.in_calibration(protocol, drawn[0]) if drawn else ()
        bare = attach_suggestions(db, protocol, self.work.tests)
        if bare and not any("suggested" in (task.items[0].setup or ()) for task in self.work.tests):
            message = (
                f"'{settings.suggestions_from}' has no answers for the outputs of {listing(sorted(bare))}. Suggestions "
                "must cover all of a segment's outputs, or they would tell the models apart."
            )
            obstacles.append(Obstacle(message, {"suggestions_from": None}))
        return obstacles

    def _draw(self, db: Session, dataset: str, segments: list[Segment], aside: int) -> list[Segment]:
        """In the order in which they are taken. The last `aside` are for practice."""
        return samples.draw(self.work.protocol, segments)

    def _spare_work(self, db: Session, tasks: list[Task]) -> None:
        sharing.merge(db, self.work.protocol, tasks)

    def _check_size(self, items: int, each: int) -> None:
        for obstacle in feasibility.in_size(items, self.work.protocol, each=each):
            raise InvalidInput(obstacle.message)

    def _staff(self, db: Session) -> list[Obstacle]:
        work = self.work
        obstacles = list(feasibility.in_people(work))
        if reason := people.why_barred(db, work.protocol, work.people, {task.language for task in work.tests}):
            obstacles.append(Obstacle(reason, {"bar_protocols": []}))
        return obstacles

    def _deal(self) -> list[Obstacle]:
        work = self.work
        settings = work.protocol.settings
        judgments = settings.judgments_per_item or feasibility.usual_judgments(work)
        self._check_size(sum(len(task.items) for task in work.tests), judgments)
        work.protocol = type(work.protocol)(settings.model_copy(update={"judgments_per_item": judgments}))
        for person in work.people:
            if person.status == "candidate":
                queue_test(work, person)
        for task in (*work.tests, *work.unasked):
            task.wanted = judgments
        plan_twice(work.protocol.settings, work.tests)
        team = [] if policy_of(settings).on_demand else [one for one in work.people if one.status == "active"]
        self.deal = hand_out(work, Request(team, samples.seeded(settings, "deal", 0)))
        obstacles = list(feasibility.in_budget(work) if settings.is_adaptive else feasibility.in_plan(self.deal))
        for wanted, tasks in trim_to_team(self.deal).items():
            for task in tasks:
                task.wanted = wanted
        return obstacles

    def summary(self) -> Plan:
        work = self.work
        by_segment = {task.items[0].segment_id: task for task in work.tests}
        tasks = (*work.tests, *work.unasked)
        items = [item for task in tasks for item in (*task.items, *task.unasked)]
        judgments = sum(max(task.wanted, len(self.deal.holders[task])) * len(task.items) for task in work.tests)
        saved = sum(task.wanted * len(task.unasked) for task in tasks)
        savings = sharing.savings(items, saved, judgments)
        judgments = min(judgments, budget.in_judgments(work.protocol.settings, self.pace.seconds) or judgments)
        return Plan(
            settings=work.protocol.settings.model_dump(),
            shares=pd.DataFrame(map(_share, work.people), columns=["evaluator", "screens", "judgments", "other"]),
            segments=len({item.segment_id for item in items}),
            models=sorted({item.model for item in items if item.model}),
            judgments=judgments,
            examples=[_example(task) for task in list(by_segment.values())[:_PREVIEWS]],
            left_out=self.left_out,
            blanks=self.blanks,
            effort=planned_effort(work, judgments, self.pace, self.rates),
            saved=saved,
            savings=savings,
        )


def _share(person: Member) -> tuple[str, int, int, int]:
    screens = [screen for screen in person.screens if screen.items]
    tests = sum(len(screen.items) for screen in screens if screen.task.purpose == "test")
    return person.name, len(screens), tests, sum(len(screen.items) for screen in screens) - tests


def _example(task: Task) -> list[Item]:
    segment = task.segment
    assert segment
    texts = (segment.language, segment.source, segment.references)
    return [Item(*texts, segment.outputs.get(i.model or ""), segment.layout, i.setup or {}) for i in task.items]
