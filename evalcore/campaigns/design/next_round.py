"""A round like an earlier one, for a new model. Only what has changed is judged, with the baseline beside it."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from evalcore import protocols
from evalcore.campaigns import people
from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.assignment.workload import Task
from evalcore.campaigns.design import carrying
from evalcore.campaigns.design.feasibility import Obstacle
from evalcore.campaigns.design.plans import Draft, Plan, fitting, launch
from evalcore.campaigns.entry.keys import can_lend_key, fill_key
from evalcore.errors import InvalidInput, listing
from evalcore.numbers import counted
from evalcore.protocols.base import AnyProtocol, Json, Segment
from evalcore.protocols.settings import CODES
from evalcore.reports.release.frames import gate
from evalcore.store.bulk import in_bulk
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, dataset_ids, load_campaign
from evalcore.store.session import Session, among
from evalcore.text import fold

# Settings that were true of the earlier round alone.
_NOT_REPEATED = {"models", "baseline", "merge_identical", "suggestions_from", *CODES}


@dataclass(frozen=True)
class NextRound:
    """What a next round would take if nothing else were said."""

    datasets: list[str]
    models: list[str]  # all that have outputs for its segments, the latest import last
    new_models: list[str]  # those that have been imported since the round
    baseline: str | None
    evaluators: list[str]


@cached
def next_round_choices(store: Store, like: str, models: Sequence[str] | None = None) -> NextRound:
    """The models, the baseline for these `models` and the people that `create_next_round` would choose."""
    standing = _unbeaten(store, like)
    with store.read() as db:
        earlier = _earlier(db, like)
        datasets = _datasets(db, earlier, None)
        known, new = _models(db, earlier, datasets)
        baseline = standing or _usual_baseline(db, earlier, models or new, known)
        return NextRound(datasets, known, new, baseline, list(_team(db, earlier)))


@cached
@in_bulk()
def plan_next_round(
    store: Store, like: str, models: Sequence[str] | None = None, baseline: str | None = None,
    evaluators: int | Sequence[str] | None = None, settings: Mapping[str, Any] | None = None,
    datasets: Sequence[str] | None = None,
) -> Plan:  # fmt: skip
    """What `create_next_round` would do, without doing it. New completion codes are drawn only at the launch."""
    baseline = baseline or (settings or {}).get("baseline") or _unbeaten(store, like)
    with store.read() as db:
        return _fit(db, like, models, baseline, evaluators, settings, datasets).summary()


@in_bulk()
def create_next_round(
    store: Store, name: str, like: str, models: Sequence[str] | None = None, baseline: str | None = None,
    evaluators: int | Sequence[str] | None = None, settings: Mapping[str, Any] | None = None,
    datasets: Sequence[str] | None = None,
) -> Plan:  # fmt: skip
    """Compare `models` with a baseline, on the segments of the campaign `like` and with its settings and people.

    `models` are by default those that have been imported since. The `baseline` is by default the earlier round's
    candidate, unless that failed the gate, or else its model that they most resemble. Unchanged texts keep their
    judgments.
    """
    baseline = baseline or (settings or {}).get("baseline") or _unbeaten(store, like)
    with store.read() as db:
        draft = _fit(db, like, models, baseline, evaluators, {**_new_codes(db, like), **(settings or {})}, datasets)
    plan = draft.summary()

    def start(db: Session) -> None:
        earlier = load_campaign(db, draft.earlier.id)
        campaign = launch(db, name, earlier.preset, draft.datasets, draft.work)
        db.run("UPDATE campaigns SET follows = ? WHERE id = ?", earlier.id, campaign.id)
        carrying.store(db, earlier, campaign, draft.carried)
        if campaign.protocol.settings.qualification and can_lend_key(campaign, earlier):
            fill_key(db, campaign, earlier)

    store.write(start)
    return plan


def _new_codes(db: Session, like: str) -> Json:
    """The earlier round's workers know its codes, and with none the new ones could not claim their pay."""
    before = load_campaign(db, like).protocol.settings
    # The letter keeps a spreadsheet from reading one as a number.
    return {name: f"C{secrets.token_hex(4).upper()}" for name in CODES if getattr(before, name)}


class _NextDraft(Draft):
    def __init__(
        self, db: Session, earlier: Campaign, datasets: Sequence[str], protocol: AnyProtocol, team: Sequence[str]
    ) -> None:
        self.earlier = earlier
        self.carried: carrying.Sources = {}
        self.not_yet_judged = 0  # unchanged segments of the earlier round
        self.why_not_carried = carrying.why_not(db, earlier, protocol)
        super().__init__(db, datasets, protocol, team)

    def _draw(self, db: Session, dataset: str, segments: list[Segment], aside: int) -> list[Segment]:
        """The earlier round's segments; or others, where people may meet a segment only once."""
        protocol, drawn = self.work.protocol, super()._draw(db, dataset, segments, aside)
        met = _segments(db, self.earlier, every_round=protocol.once_per_segment)
        old, others = [one for one in drawn if one.id in met], [one for one in drawn if one.id not in met]
        wanted = others if protocol.once_per_segment or not old else old
        usable = [one for one in wanted if protocol.settings.baseline in one.outputs and len(one.outputs) > 1]
        if old and not others and protocol.once_per_segment:
            raise InvalidInput(
                f"In {protocol.label.lower()} nobody may meet a segment twice, and earlier rounds have used all of "
                f"'{dataset}'. Import more segments, or name another dataset."
            )
        if wanted and not usable:
            raise InvalidInput(
                f"No segment of '{dataset}' has outputs from both the baseline, {protocol.settings.baseline}, and a "
                "new model. Import them there, or leave that dataset out."
            )
        if lacking := len(wanted) - len(usable):
            self.left_out.append(
                f"{counted(lacking, 'segment')} of '{dataset}' without an output from the baseline or the new model."
            )
        return usable + others[max(0, len(others) - aside) :] if wanted is old else usable

    def _spare_work(self, db: Session, tasks: list[Task]) -> None:
        super()._spare_work(db, tasks)
        if self.work.protocol.merges_identical and not self.why_not_carried:
            unchanged = carrying.unchanged(tasks).keys() & _segments(db, self.earlier, every_round=False)
            self.carried = carrying.plan(db, self.earlier, self.work.protocol, tasks)
            self.not_yet_judged = len(unchanged - {item.segment_id for item in self.carried})

    def _staff(self, db: Session) -> list[Obstacle]:
        query = "SELECT person_id FROM evaluators WHERE campaign_id = ? AND status = 'active'"
        admitted = set(db.column(query, self.earlier.id)) if self.earlier.protocol.settings.qualification else set()
        for member in self.work.people:
            member.status = "active" if member.person_id in admitted else member.status
        return super()._staff(db)

    def summary(self) -> Plan:
        plan = super().summary()
        if self.why_not_carried and self.work.protocol.rates_outputs_singly and self.work.protocol.merges_identical:
            return replace(plan, savings=[*plan.savings, f"No judgments are carried over, as {self.why_not_carried}."])
        if self.not_yet_judged:
            lacking = (
                f"'{self.earlier.name}' has no judgment to carry over for "
                f"{counted(self.not_yet_judged, 'unchanged segment')}, which this round therefore judges itself."
            )
            return replace(plan, savings=[*plan.savings, lacking])
        return plan


def _fit(
    db: Session, like: str, models: Sequence[str] | None, baseline: str | None,
    evaluators: int | Sequence[str] | None, settings: Mapping[str, Any] | None, datasets: Sequence[str] | None,
) -> _NextDraft:  # fmt: skip
    earlier, given = _earlier(db, like), dict(settings or {})
    names = _datasets(db, earlier, datasets)
    known, new = _models(db, earlier, names)
    models = models or given.get("models") or new
    baseline = baseline or _usual_baseline(db, earlier, models, known)
    if unknown := [model for model in (*models, baseline) if model and model not in known]:
        raise InvalidInput(f"These texts have no outputs from: {listing(unknown)}. Their models: {listing(known)}.")
    if not set(models) - {baseline}:
        raise InvalidInput(
            f"There is no new model to compare with the baseline. Import its outputs into {listing(names)} first, or "
            f"choose from: {listing(model for model in known if model != baseline)}."
        )
    if baseline is None:
        raise InvalidInput(f"Say which model is the baseline: {listing(known)}.")
    returning = _team(db, earlier)
    team = _staffed(db, earlier, returning, evaluators)
    repeated = _repeated(earlier, team, returning, same_data=not datasets)
    spoken = repeated["evaluator_languages"] | given.get("evaluator_languages", {})
    changes = repeated | given | {"evaluator_languages": spoken}
    changes |= {"models": list(dict.fromkeys([baseline, *models])), "baseline": baseline}
    return fitting(
        lambda mends: _NextDraft(
            db, earlier, names, protocols.bind(earlier.protocol.name, changes | mends), list(team.values())
        )
    )


def _earlier(db: Session, name: str) -> Campaign:
    earlier = load_campaign(db, name)
    if earlier.preset not in protocols.preset_names():
        raise InvalidInput(f"'{name}' holds imported judgments of a kind that cannot be collected here.")
    return earlier


def _repeated(earlier: Campaign, team: Mapping[str, str], returning: Mapping[str, str], *, same_data: bool) -> Json:
    before = earlier.protocol.settings
    settings: Json = before.model_dump(exclude=_NOT_REPEATED)
    settings["evaluator_languages"] = {name: own for name, own in before.evaluator_languages.items() if name in team}
    if same_data and not earlier.protocol.once_per_segment:
        settings |= {"segments": None, "min_documents": 1}  # the earlier round has drawn them
    if before.qualification and not before.join_limit and team.keys() <= returning.keys():
        settings |= {"qualification": 0, "qualification_mark": None, "practice": 0}  # they have all passed
    return settings


def _datasets(db: Session, earlier: Campaign, chosen: Sequence[str] | None) -> list[str]:
    query = "SELECT name FROM datasets JOIN campaign_datasets ON dataset_id = id WHERE campaign_id = ? ORDER BY id"
    return list(chosen or db.column(query, earlier.id))


def _lineage(db: Session, campaign: Campaign) -> list[int]:
    """Its id, and those of all the rounds that led to it."""
    query = """WITH RECURSIVE line(id) AS (SELECT ?::BIGINT UNION SELECT follows FROM campaigns JOIN line USING (id))
               SELECT id FROM line WHERE id IS NOT NULL"""
    return db.column(query, campaign.id)


def _segments(db: Session, earlier: Campaign, *, every_round: bool) -> set[int]:
    """Those that count in the earlier round, or all that it and the rounds before it showed."""
    if every_round:
        return set(
            db.column(f"SELECT DISTINCT segment_id FROM items WHERE {among('campaign_id', _lineage(db, earlier))}")
        )
    query = """SELECT segment_id FROM items WHERE campaign_id = $1 AND purpose = 'test'
               EXCEPT SELECT segment_id FROM exclusions WHERE campaign_id = $1 AND lifted_at IS NULL"""
    return set(db.column(query, earlier.id))


def _models(db: Session, earlier: Campaign, datasets: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those that have outputs, and the new ones among them. Those that the earlier round passed over are not new.

    But if nothing has been imported since and just one was passed over, that must be the one that is meant.
    """
    ids = [id_ for name in datasets for id_ in dataset_ids(db, name)]
    rows = db.rows(
        f"""SELECT model, max(o.import_id) > ?,
                   model IN (SELECT model FROM items WHERE {among("campaign_id", _lineage(db, earlier))}
                             AND purpose = 'test' AND model IS NOT NULL)
            FROM model_outputs o JOIN segments s ON s.id = o.segment_id
            WHERE {among("dataset_id", ids)} AND text IS NOT NULL GROUP BY model ORDER BY min(o.import_id), model""",
        earlier.id,
    )
    unjudged = [model for model, _, judged in rows if not judged]
    new = [model for model, later, judged in rows if later and not judged]
    return [row[0] for row in rows], new or unjudged * (len(unjudged) == 1)


def _unbeaten(store: Store, like: str) -> str | None:
    """The earlier round's baseline, if its candidate failed the gate and so has presumably never replaced it."""
    with store.read() as db:
        baseline: str | None = load_campaign(db, like).protocol.settings.baseline
    with suppress(InvalidInput):  # it has several candidates, or nothing to go by
        if baseline and gate(store, like).attrs["outcome"] == "fail":
            return baseline
    return None


def _usual_baseline(db: Session, earlier: Campaign, models: Sequence[str], known: Sequence[str]) -> str | None:
    """The earlier round's candidate if it had just one, and otherwise its model that shares most texts with these."""
    query = "SELECT DISTINCT model FROM items WHERE campaign_id = ? AND purpose = 'test'"
    judged = set(db.column(query, earlier.id))
    before = [model for model in known if model in judged]
    named = [model for model in before if model in models]
    options = named if named and len(models) > 1 else [model for model in before if model not in models]
    if len(candidates := [model for model in options if model != earlier.protocol.settings.baseline]) == 1:
        return candidates[0]
    alike = db.rows(
        """SELECT old.model, count(*) FROM model_outputs old JOIN model_outputs new USING (segment_id, text)
           WHERE list_contains($1, old.model) AND list_contains($2, new.model) AND NOT list_contains($1, new.model)
           GROUP BY ALL""",
        options, list(models),
    ) if options and models else []  # fmt: skip
    shared = dict(alike)
    return max(reversed(options), key=lambda model: shared.get(model, 0), default=None)


def _team(db: Session, earlier: Campaign) -> dict[str, str]:
    """Those who are still at work there, by name, each with the reference that means just that person."""
    return dict(
        db.rows(
            f"""SELECT e.name, p.name || ' #' || p.id FROM evaluators e JOIN people p ON p.id = e.person_id
                WHERE campaign_id = ? AND e.status = 'active' AND p.status = 'active' AND NOT joined
                  AND e.import_id IS NULL AND e.id NOT IN {EXCLUDED_EVALUATORS} ORDER BY e.id""",
            earlier.id,
        )
    )


def _staffed(
    db: Session, earlier: Campaign, returning: dict[str, str], evaluators: int | Sequence[str] | None
) -> dict[str, str]:
    if evaluators is None:
        if not returning and not earlier.protocol.settings.join_limit:
            raise InvalidInput(f"Nobody from '{earlier.name}' can take part. Say who the evaluators are.")
        return returning
    if isinstance(evaluators, int):  # numbered on from the earlier team, whose names its judgments keep
        taken = people.with_judgments(db, earlier)
        return {member.name: member.name for member in people.strangers(earlier.protocol, evaluators, taken)}
    known = {fold(name): name for name in returning}
    names = [known.get(fold(name), name) for name in evaluators]
    people.strangers(earlier.protocol, names)  # refuses a name that is given twice
    return {name: returning.get(name, name) for name in names}
