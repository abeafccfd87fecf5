"""Draws a campaign's segments and turns them into tasks."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

from evalcore.campaigns.assignment.workload import PlannedItem, Task
from evalcore.protocols.base import AnyProtocol, Segment
from evalcore.protocols.settings import Settings


def seeded(settings: Settings, *labels: object) -> Random:
    """Seeded by names, never by ids, so that the same settings give the same plan in any database."""
    return Random("/".join(map(str, (settings.seed, *labels))))


def unfit(protocol: AnyProtocol, segment: Segment) -> str | None:
    return protocol.unfit(segment) if segment.outputs else "have no output from the chosen models"


def draw(protocol: AnyProtocol, segments: list[Segment]) -> list[Segment]:
    """One dataset's usable segments in sampling order. Whatever a campaign does not take is its reserve."""
    settings = protocol.settings
    usable = [segment for segment in segments if not unfit(protocol, segment)]
    rng = seeded(settings, "sample")
    if settings.context:
        groups = list(by_document(usable).values())
        rng.shuffle(groups)
        return [segment for group in groups for segment in group]
    rng.shuffle(usable)
    leaders = [group[0] for group in by_document(usable).values()][: settings.min_documents]
    led = {segment.id for segment in leaders}
    return leaders + [segment for segment in usable if segment.id not in led]


def document_of(segment: Segment) -> tuple[int, str | int]:
    """A segment with no document is a document of its own."""
    return segment.dataset_id, segment.document or segment.id


def by_document(segments: Iterable[Segment]) -> dict[object, list[Segment]]:
    groups: dict[object, list[Segment]] = defaultdict(list)
    for segment in segments:
        groups[document_of(segment)].append(segment)
    return groups


def tasks_of(protocol: AnyProtocol, segment: Segment, purpose: str = "test") -> list[Task]:
    return [
        Task(
            [PlannedItem(segment.dataset_id, segment.id, slot.model, purpose, setup=slot.setup) for slot in slots],
            segment.language,
            segment,
        )
        for slots in protocol.tasks(segment, seeded(protocol.settings, "tasks", segment.name))
    ]


def set_aside(protocol: AnyProtocol, segments: list[Segment], purpose: str) -> list[Task]:
    """One screen for each segment, taking the conditions in turn."""
    offered = [tasks_of(protocol, segment, purpose) for segment in segments]
    return [tasks[index % len(tasks)] for index, tasks in enumerate(offered)]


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
