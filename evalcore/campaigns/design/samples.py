"""Draws a campaign's segments and turns them into tasks."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from random import Random
from unicodedata import normalize

from evalcore.campaigns.assignment.workload import PlannedItem, Task
from evalcore.protocols.base import AnyProtocol, Segment
from evalcore.protocols.settings import Settings
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, from_json


def load_segments(db: Session, column: str, ids: Collection[int], models: list[str] | None) -> list[Segment]:
    """The segments whose `column` (id or dataset_id) is among `ids`, with those models' outputs."""
    rows = db.rows(
        f"""SELECT s.id, s.dataset_id, s.name, d.language, s.document, s.source, s.refs, s.translator,
                   o.models, o.texts, s.layout
            FROM segments s
            JOIN datasets d ON d.id = s.dataset_id
            LEFT JOIN (SELECT segment_id, list(model ORDER BY model) AS models, list(text ORDER BY model) AS texts
                       FROM model_outputs
                       WHERE text IS NOT NULL AND {among("segment_id", ids) if column == "id" else "true"}
                         AND ($models::VARCHAR[] IS NULL OR list_contains($models, model))
                       GROUP BY segment_id) o ON o.segment_id = s.id
            WHERE {among(f"s.{column}", ids)}
            ORDER BY s.id""",
        models=models,
    )
    return [
        Segment(id_, dataset, name, language, document, source, refs, translator,
                dict(zip(names or (), texts or (), strict=True)), from_json(layout))
        for id_, dataset, name, language, document, source, refs, translator, names, texts, layout in rows
    ]  # fmt: skip


def seeded(settings: Settings, *labels: object) -> Random:
    """Seeded by names, never by ids, so that the same settings give the same plan in any database."""
    return Random("/".join(map(str, (settings.seed, *labels))))


def unfit(protocol: AnyProtocol, segment: Segment) -> str | None:
    return protocol.unfit(segment) if segment.outputs else "have no output from the chosen models"


def draw(protocol: AnyProtocol, segments: list[Segment]) -> list[Segment]:
    """One dataset's usable segments in sampling order. Whatever a campaign does not take is its reserve."""
    usable = {segment.id: segment for segment in segments if not unfit(protocol, segment)}
    return [usable[id_] for id_ in _in_order(protocol.settings, {id_: s.document for id_, s in usable.items()}, ())]


def reserve(db: Session, campaign: Campaign, dataset_id: int, count: int | None) -> list[Segment]:
    """A dataset's next `count` usable segments that a campaign has not used (all, if None)."""
    protocol, own = campaign.protocol, "FROM items WHERE campaign_id = $1 AND dataset_id = $2 AND purpose <> 'removed'"
    # A model imported since the launch is no part of the campaign until it is added.
    query = f"SELECT DISTINCT model {own} AND model IS NOT NULL"
    models = protocol.settings.models or db.column(query, campaign.id, dataset_id) or None
    used = f"FROM segments WHERE dataset_id = $2 AND id IN (SELECT segment_id {own} AND segment_id IS NOT NULL)"
    begun = set(db.column(f"SELECT DISTINCT document {used}", campaign.id, dataset_id))
    query = f"SELECT id, document {used.replace('id IN', 'id NOT IN')} ORDER BY id"
    order = _in_order(protocol.settings, dict(db.rows(query, campaign.id, dataset_id)), begun)
    found: list[Segment] = []
    # Texts are read a few at a time, as a skip needs only one segment and must not keep the writer waiting.
    step = max(count or len(order), 4)
    for first in range(0, len(order), step):
        loaded = {segment.id: segment for segment in load_segments(db, "id", order[first : first + step], models)}
        found += [loaded[id_] for id_ in order[first : first + step] if not unfit(protocol, loaded[id_])]
        if count and len(found) >= count:
            break
    return found[:count]


def _in_order(settings: Settings, documents: Mapping[int, str | None], begun: Collection[str | None]) -> list[int]:
    """Segments' ids, at random. `begun` are the documents that the campaign has drawn from already.

    Segments of one document are alike, so one is taken from every document before a second from any. Context needs
    whole documents instead. A segment with no document is a document of its own.
    """
    rng, ids = seeded(settings, "sample"), list(documents)
    if not settings.context:
        rng.shuffle(ids)
    groups: dict[str | int, list[int]] = defaultdict(list)
    for id_ in ids:
        groups[documents[id_] or id_].append(id_)
    if settings.context:
        names = rng.sample(list(groups), len(groups))
        return [id_ for name in sorted(names, key=lambda name: name not in begun) for id_ in groups[name]]
    leaders = {group[0] for name, group in groups.items() if name not in begun}
    return sorted(ids, key=lambda id_: id_ not in leaders)


def tasks_of(protocol: AnyProtocol, segment: Segment, purpose: str = "test") -> list[Task]:
    return [
        Task(
            [PlannedItem(segment.dataset_id, segment.id, slot.model, purpose, setup=slot.setup) for slot in slots],
            segment.language,
            segment,
            wanted=(protocol.settings.judgments_per_item or 0) if purpose == "test" else 0,
        )
        for slots in protocol.tasks(segment, seeded(protocol.settings, "tasks", segment.name))
    ]


def set_aside(protocol: AnyProtocol, segments: list[Segment], purpose: str) -> list[Task]:
    """One screen for each segment, taking the conditions in turn."""
    offered = [tasks_of(protocol, _without_repeats(protocol, segment), purpose) for segment in segments]
    return [tasks[index % len(tasks)] for index, tasks in enumerate(offered)]


def _without_repeats(protocol: AnyProtocol, segment: Segment) -> Segment:
    first = {normalize("NFC", text): model for model, text in reversed(list(segment.outputs.items()))}.values()
    distinct = replace(segment, outputs={model: text for model, text in segment.outputs.items() if model in first})
    return distinct if protocol.merges_identical and not unfit(protocol, distinct) else segment


def calibration_tasks(settings: Settings, dataset_id: int, language: str) -> list[Task]:
    return [
        Task(
            [
                PlannedItem(
                    dataset_id, None, None, "calibration",
                    texts=pair.model_dump(exclude={"expected"}, exclude_none=True), expected=pair.expected,
                )
            ],
            language,
        )
        for pair in settings.calibration
    ]  # fmt: skip
