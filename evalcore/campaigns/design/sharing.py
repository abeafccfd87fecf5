"""Plans each distinct text once. The other models that gave it keep their items, and nobody is asked about them."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping

from evalcore.campaigns.assignment.workload import PlannedItem, Task
from evalcore.numbers import counted
from evalcore.protocols.base import AnyProtocol
from evalcore.store.session import Session, among

# By segment id and model. Two outputs of a segment have one fingerprint if an evaluator could not tell them apart.
Fingerprints = Mapping[tuple[int | None, str | None], Hashable]


def fingerprints(db: Session, segment_ids: Collection[int], context: int) -> Fingerprints:
    """Of each output's text in NFC, together with the same model's `context` segments on either side."""
    chosen = among("segment_id", segment_ids)
    query = f"SELECT segment_id, model, md5(nfc_normalize(text)) FROM model_outputs WHERE text NOTNULL AND {chosen}"
    if context:
        query = f"""
            WITH near AS (
                SELECT id AS segment_id, dataset_id, coalesce(document, '#' || id) AS document FROM segments
                WHERE dataset_id IN (SELECT dataset_id FROM segments WHERE {among("id", segment_ids)})
            )
            SELECT segment_id, model, md5(to_json(list(nfc_normalize(text)) OVER (
                       PARTITION BY dataset_id, document, model ORDER BY segment_id
                       ROWS BETWEEN {context:d} PRECEDING AND {context:d} FOLLOWING))::VARCHAR)
            FROM (FROM near SEMI JOIN (FROM near WHERE {chosen}) USING (dataset_id, document))
            CROSS JOIN (SELECT DISTINCT model FROM model_outputs WHERE {chosen})
            LEFT JOIN model_outputs USING (segment_id, model)
            QUALIFY text NOTNULL AND {chosen}"""
    return {(segment_id, model): mark for segment_id, model, mark in db.rows(query)}


def merge(db: Session, protocol: AnyProtocol, tasks: list[Task], planned: Iterable[Task] = ()) -> None:
    """Move each item that need not be shown to its task's `unasked`. `planned` are shown or carried already."""
    if not protocol.merges_identical:
        return
    segment_ids = {task.segment.id for task in tasks if task.segment}
    marks = fingerprints(db, segment_ids, protocol.settings.context)

    def mark(item: PlannedItem) -> tuple[int | None, Hashable]:
        return item.segment_id, marks.get((item.segment_id, item.model), item.model)

    def groups(task: Task) -> list[list[PlannedItem]]:
        """What is judged in one piece: an output by itself, or all those that are compared."""
        if protocol.rates_outputs_singly:
            return [[item] for item in task.items]
        return [sorted(task.items, key=lambda item: str(mark(item)))]

    judged = {tuple(map(mark, group)): group for task in planned for group in groups(task)}
    for task in tasks:
        for group in groups(task):
            texts = tuple(map(mark, group))
            if len(group) > 1 and len(set(texts)) == 1:
                for item in group:
                    item.unasked = "tie"
            elif (first := judged.setdefault(texts, group)) is not group:
                for item, shown in zip(group, first, strict=True):
                    item.unasked, item.same_as = "shared", shown
                    if item.model and item.model != shown.model:
                        shown.also += (item.model,)
        task.set_aside()


def savings(items: list[PlannedItem], saved: int, judgments: int) -> list[str]:
    """How much work a plan's unasked items spare, and why."""
    if not saved:
        return []
    why = Counter(item.unasked for item in items if not (item.same_as and item.same_as.unasked))
    whole = saved + judgments
    said = [f"Skipping duplicate texts saves {saved:,} of {whole:,} judgments ({saved / whole:.0%})."]
    if why["carried"]:
        said.append(f"The earlier judgments are kept for {counted(why['carried'], 'unchanged segment')}.")
    if why["shared"]:
        said.append("Where models give the same text, one judgment counts for each of them.")
    if why["tie"]:
        said.append("Identical outputs are a tie that nobody is asked about.")
    return [" ".join(said)]
