"""A scorecard as an Excel file, with every error behind it."""

import pandas as pd

from evalcore.errors import InvalidInput, listing
from evalcore.formats import table_writers
from evalcore.formats.source import Upload
from evalcore.formats.workbook_writer import Sheet, workbook
from evalcore.reports.query import Names, Query, Where
from evalcore.reports.scope import Scope, resolve
from evalcore.reports.scorecard.figures import scorecard_of
from evalcore.store.database import Store

_ERRORS = """
WITH judged AS (
    SELECT *, 1 / count(*) OVER output AS share, answer_id = min(answer_id) OVER output AS is_first
    FROM judgment_facts WHERE {condition} AND {counted} WINDOW output AS (PARTITION BY segment_id, model)
)
SELECT j.model AS "Model", dataset AS "Dataset", document AS "Document", segment AS "Segment", t.source AS "Source",
       t.output AS "Output", detail ->> 'text' AS "Marked words", error_type AS "Error type", severity AS "Severity",
       numerator AS "Penalty points", numerator * if(adjudicated, 1, share) AS "Points that count",
       detail ->> 'correction' AS "Correction", detail ->> 'reason' AS "Comment",
       if(adjudicated, '(adjudicated)', evaluator) AS "Marked by"
FROM judged j
JOIN (SELECT *, {adjudicated} FROM {measures} WHERE {within} AND kind = 'error') m USING (answer_id)
JOIN item_texts t ON t.item_id = j.item_id
WHERE is_first OR NOT adjudicated
ORDER BY j.model, segment_id, answer_id, detail ->> 'side', (detail ->> 'start')::INTEGER"""


def scorecard_file(
    store: Store, campaign: Names, by: Names = "model", where: Where = None,
    *, discards: bool = False, originals: bool = False, pass_mark: float | None = None,
) -> Upload:  # fmt: skip
    """The scorecard, the errors by type and every error with its correction, as an Excel file's `name` and `data`."""
    query = Query.of(campaign, None, where, discards=discards, originals=originals).grouped(by)
    card, scope = scorecard_of(store, query, pass_mark), resolve(store, query)
    if card.table.empty:
        raise InvalidInput("Nothing has been judged yet, so there is no scorecard to write.")
    shown = [f"{key}: {listing(values)}" for key, values in scope.filters]
    shown += ["excluded judgments put back"] * discards + ["the answers before adjudication"] * originals
    lines = [
        f"Scorecard: {listing(scope.names)}", card.verdict, f"Showing {'; '.join(shown)}." * bool(shown), card.method,
        scope.protocol.method(), *card.notes,
    ]  # fmt: skip

    places = dict.fromkeys((card.labels[name] for name in ("score", "low", "high")), card.places)
    sheets = [
        Sheet(
            "Scorecard",
            card.table.rename(columns=card.header),
            list(filter(None, lines)),
            places | {card.labels["per_1000"]: 1},
        ),
        Sheet("Errors by type", card.errors.rename(columns=card.header)),
        Sheet("Errors", _every_error(store, scope)),
    ]
    return Upload(table_writers.file_name(f"{scope.names[0]} scorecard.xlsx"), workbook(sheets))


def _every_error(store: Store, scope: Scope) -> pd.DataFrame:
    condition, values = scope.conditions()
    query = _ERRORS.format(
        condition=condition, counted=scope.counted, measures=scope.measures_table, within=scope.within,
        adjudicated="NULL" if scope.adjudicated else "false AS adjudicated",
    )  # fmt: skip
    with store.read() as db:
        return db.frame(query, **values)
