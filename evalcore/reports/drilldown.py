"""The judgments behind a figure, a page of outputs at a time."""

import json
from dataclasses import replace

import pandas as pd

from evalcore.errors import InvalidInput
from evalcore.reports.query import Names, Query, Where
from evalcore.reports.scope import Scope, resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import load_items
from evalcore.store.session import Session, among

ORDERS = ("segment", "worst", "best")
MOST_OUTPUTS = 1000  # on a page

# One output: a damaged copy or a calibration pair has texts of its own.
_OUTPUT = "hash(dataset_id, segment_id, model, texts)"


@cached
def judgments(
    store: Store, campaign: Names, where: Where = None, search: str = "", *,
    order: str = "segment", measure: str | None = None,
    page: int = 1, page_size: int = 20, colleagues: bool = False, originals: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """A row a judgment, with its texts and `parts`, for one page of outputs. `attrs["outputs"]` counts all pages.

    `search` looks in texts, answers and segment names. Excluded judgments are listed, and practice and controls are
    not unless `where` names a purpose. `colleagues` adds what evaluators outside the filters said of each output.
    `adjudication` has the parts that count in place of a judgment's own. Filters and order go by those,
    unless `originals` is set.
    """
    if order not in ORDERS or page < 1 or not 1 <= page_size <= MOST_OUTPUTS:
        raise InvalidInput(
            f"Pages count from 1, hold 1 to {MOST_OUTPUTS} outputs, and are ordered by segment, worst or best."
        )
    scope = resolve(store, Query.of(campaign, None, where, originals=originals), also=["purpose"])
    with store.read() as db:
        outputs = _page(db, scope, search.strip(), order, measure, page_size, (page - 1) * page_size)
        matching = [answer for *_, answers in outputs for answer in answers]
        table = _details(db, scope, [output for output, *_ in outputs], matching)
    table = table if colleagues else table[table["matches"]].drop(columns="matches").reset_index(drop=True)
    table.attrs["outputs"] = outputs[0][1] if outputs else 0
    return table


def _facts(scope: Scope) -> tuple[str, dict[str, object]]:
    condition, values = scope.conditions()
    return (
        f"""SELECT *, {_OUTPUT} AS output_id FROM judgment_facts
            JOIN (SELECT id AS item_id, texts FROM items WHERE {scope.within}) USING (item_id)
            WHERE {condition} AND {"NOT tester" if "purpose" in scope.where else "scorable"}""",
        values,
    )


def _page(
    db: Session, scope: Scope, search: str, order: str, measure: str | None, size: int, skip: int
) -> list[tuple[int, int, list[int]]]:
    """Each output's id, the count of all outputs, and the ids of its judgments that match."""
    facts, values = _facts(scope)
    chosen = scope.measure(measure)
    errors, error_values = scope.conditions(errors=True)
    values |= error_values
    if error_values:
        facts += f" AND answer_id IN (SELECT answer_id FROM {scope.measures_table} WHERE {errors})"
    if search:
        values["search"] = search
        found = "contains(lower(nfc_normalize(concat_ws(chr(10), {}))), lower(nfc_normalize($search)))"
        written = ", ".join(f"detail ->> '{key}'" for key in ("reason", "correction", "answer", "post_edit"))
        facts += f""" AND (segment = $search
            OR item_id IN (SELECT item_id FROM item_texts WHERE {scope.within}
                           AND {found.format("source, output, array_to_string(refs, chr(10))")})
            OR answer_id IN (SELECT answer_id FROM measures WHERE {scope.within} AND detail IS NOT NULL
                             AND {found.format(written)}))"""
    ranking = "min(segment_id), min(model), min(item_id)"
    if order != "segment":
        values["parts"] = chosen.parts
        facts = f"""SELECT * FROM ({facts}) LEFT JOIN (
                        SELECT answer_id, sum(numerator) FILTER ({errors}) AS numerator, sum(denominator) AS denominator
                        FROM {scope.measures_table} WHERE {scope.within} AND measure = $parts GROUP BY 1)
                    USING (answer_id)"""
        rising = (order == "worst") == (chosen.higher_is_better == (chosen.scale > 0))
        score = "sum(numerator) FILTER (NOT excluded) / sum(denominator) FILTER (NOT excluded)"
        ranking = f"{score} {'ASC' if rising else 'DESC'} NULLS LAST, {ranking}"
    return db.rows(
        f"""WITH facts AS MATERIALIZED (SELECT * EXCLUDE (answer, texts, expected) FROM ({facts})),
            page AS (SELECT output_id, count(*) OVER () AS outputs, row_number() OVER (ORDER BY {ranking}) AS place
                     FROM facts GROUP BY output_id ORDER BY place LIMIT {size:d} OFFSET {skip:d})
            SELECT output_id, outputs, list(judgment_id) FROM page JOIN facts USING (output_id)
            GROUP BY output_id, outputs, place ORDER BY place""",
        **values,
    )


def _details(db: Session, scope: Scope, outputs: list[int], matching: list[int]) -> pd.DataFrame:
    facts, values = _facts(replace(scope, filters=tuple(one for one in scope.filters if one[0] == "purpose")))
    table = db.frame(
        f"""WITH shown AS MATERIALIZED ({facts} AND {_OUTPUT} IN (SELECT unnest($outputs::UBIGINT[])))
            SELECT list_position($outputs::UBIGINT[], output_id) AS position, judgment_id AS judgment, item_id,
                   answer_id,
                   {scope.column("campaign")} AS campaign, dataset, language, segment,
                   {scope.column("model")} AS model, {scope.column("evaluator")} AS evaluator,
                   purpose, control, counted, excluded, origin,
                   {among("judgment_id", matching)} AS matches,
                   (SELECT string_agg(i.model, ', ' ORDER BY i.model) FROM items i
                    WHERE i.task_id = shown.task_id AND i.id <> item_id) AS beside,
                   carried,
                   (SELECT string_agg(i.model, ', ' ORDER BY i.model) FROM items i
                    WHERE i.{scope.within} AND coalesce(i.same_as, i.id) = judged_item_id AND i.model <> shown.model
                      AND i.purpose <> 'removed') AS shared_with
            FROM shown ORDER BY position, matches DESC, evaluator_id, answer_id""",
        outputs=outputs,
        **values,
    )
    items = load_items(db, set(table["item_id"].tolist()))
    shown = [items[item_id] for item_id in table.pop("item_id")]
    answers = table.pop("answer_id").tolist()
    chosen = f"{scope.within} AND {among('answer_id', {*answers})}"
    parts = _parts(db, f"measures WHERE {chosen} ORDER BY rowid")
    decided = _parts(db, f"final_measures WHERE {chosen} AND adjudicated") if scope.adjudications else {}
    texts = [(item.source, next(iter(item.references), None), item.output) for item in shown]
    table = table.join(pd.DataFrame(texts, columns=["source", "reference", "output"], dtype=object))
    return table.assign(
        parts=pd.Series([parts.get(answer, []) for answer in answers], dtype=object),
        adjudication=pd.Series([decided.get(answer) for answer in answers], dtype=object),
    )


def _parts(db: Session, rows: str) -> dict[int, list[dict[str, object]]]:
    parts: dict[int, list[dict[str, object]]] = {}
    names = ("measure", "numerator", "denominator", "kind", "error_type", "severity")
    for answer, detail, *fields in db.rows(f"SELECT answer_id, detail, {', '.join(names)} FROM {rows}"):
        part = dict(zip(names, fields, strict=True)) | {"detail": json.loads(detail or "{}")}
        parts.setdefault(answer, []).append(part)
    return parts
