"""Plans a campaign, and launches the plan."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evalcore import protocols
from evalcore.campaigns import people
from evalcore.campaigns.assignment.snapshot import load_segments, save_workload
from evalcore.campaigns.assignment.workload import Member, Task, Workload
from evalcore.campaigns.design import feasibility, samples
from evalcore.campaigns.design.feasibility import Obstacle, Unmet
from evalcore.campaigns.design.order import hand_out, queue_test
from evalcore.campaigns.design.suggestions import attach_suggestions
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.store.bulk import in_bulk
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, dataset_ids, load_campaign
from evalcore.store.session import Session, now

MOST_JUDGMENTS = 5_000_000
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
    """Store a planned work as an open campaign."""
    name = people.clean_name(name, "campaign")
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
    draft = Draft(db, datasets, protocols.from_preset(preset, changes), evaluators)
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
        draft = Draft(db, datasets, protocols.from_preset(preset, changes | nearest), evaluators)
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
        self.left_out: list[str] = []
        self.obstacles = list(feasibility.in_settings(protocol)) or self._sample(db) or self._staff(db) or self._deal()

    def _sample(self, db: Session) -> list[Obstacle]:
        protocol, settings = self.work.protocol, self.work.protocol.settings
        obstacles: list[Obstacle] = []
        spoken: set[str] = set()
        models: set[str] = set()
        for id_ in self.datasets:
            name, language = db.rows("SELECT name, language FROM datasets WHERE id = ?", id_)[0]
            segments = load_segments(db, "dataset_id", [id_], settings.models)
            models.update(*(segment.outputs for segment in segments))
            usable = samples.draw(protocol, segments)
            # The first dataset of each language also supplies the segments to practise on.
            aside = 0 if language in spoken else settings.practice + settings.qualification
            obstacles += feasibility.in_dataset(protocol, name, segments, usable, aside)
            if len(usable) < len(segments):
                self.left_out += feasibility.reasons_left_out(protocol, name, segments)
            tests, spare = usable[: max(0, len(usable) - aside)], usable[max(0, len(usable) - aside) :]
            self.work.extras += samples.set_aside(protocol, spare[: settings.practice], "practice")
            self.work.extras += samples.set_aside(protocol, spare[settings.practice :], "qualification")
            if not spoken:
                self.work.extras += samples.calibration_tasks(settings, id_, language)
            self.work.tests += [task for s in tests[: settings.segments] for task in samples.tasks_of(protocol, s)]
            spoken.add(language)
        if missing := [model for model in settings.models or () if model not in models]:
            raise InvalidInput(f"These datasets have no outputs from: {listing(missing)}.")
        if settings.calibration and len(spoken) > 1:
            obstacles.append(Obstacle("Calibration pairs are in one language. Run one campaign for each language."))
        if settings.suggestions_from and not attach_suggestions(db, protocol, self.work.tests):
            message = f"'{settings.suggestions_from}' has no answers for these outputs, so it has nothing to suggest."
            obstacles.append(Obstacle(message, {"suggestions_from": None}))
        return obstacles

    def _staff(self, db: Session) -> list[Obstacle]:
        work, settings = self.work, self.work.protocol.settings
        obstacles = list(feasibility.in_people(work, settings.judgments_per_item))
        if reason := people.why_barred(db, work.protocol, work.people, {task.language for task in work.tests}):
            obstacles.append(Obstacle(reason, {"bar_protocols": []}))
        return obstacles

    def _deal(self) -> list[Obstacle]:
        work = self.work
        settings = work.protocol.settings
        judgments = settings.judgments_per_item or feasibility.usual_judgments(work)
        if sum(len(task.items) for task in work.tests) * judgments > MOST_JUDGMENTS:
            raise InvalidInput(f"A campaign holds up to {MOST_JUDGMENTS:,} judgments. Sample fewer segments.")
        work.protocol = type(work.protocol)(settings.model_copy(update={"judgments_per_item": judgments}))
        for person in work.people:
            if person.status == "candidate":
                queue_test(work, person)
        hand_out(work)
        return list(feasibility.in_plan(work))

    def summary(self) -> Plan:
        work = self.work
        dealt = sum(task.holders * len(task.items) for task in work.tests)
        by_segment = {task.items[0].segment_id: task for task in work.tests}
        return Plan(
            settings=work.protocol.settings.model_dump(),
            shares=pd.DataFrame(map(_share, work.people), columns=["evaluator", "screens", "judgments", "other"]),
            segments=len(by_segment),
            models=sorted({item.model for task in work.tests for item in task.items if item.model}),
            judgments=dealt or work.protocol.settings.judgments_per_item * sum(len(t.items) for t in work.tests),
            examples=[_example(task) for task in list(by_segment.values())[:_PREVIEWS]],
            left_out=self.left_out,
        )


def _share(person: Member) -> tuple[str, int, int, int]:
    screens = [seat for seat in person.screens if seat.items]
    tests = sum(len(task.items) for task in person.held)
    return person.name, len(screens), tests, sum(len(seat.items) for seat in screens) - tests


def _example(task: Task) -> list[Item]:
    segment = task.segment
    assert segment
    texts = (segment.language, segment.source, segment.references)
    return [Item(*texts, segment.outputs.get(i.model or ""), segment.layout, i.setup or {}) for i in task.items]
