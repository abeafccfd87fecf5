"""Adds the attributes of segments and evaluators to an exported table, under names that importing it reads back."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from evalcore.formats import attributes
from evalcore.store.session import Session


def of_segments(db: Session, table: pd.DataFrame, datasets: Collection[str], taken: Iterable[str]) -> pd.DataFrame:
    """`taken` are the names that the table's reader would give another role."""
    query = """SELECT attribute, (dataset, segment), value FROM public_segment_attributes
               WHERE list_contains(?::VARCHAR[], dataset) ORDER BY attribute"""
    return _joined(table, ["dataset", "segment"], db.rows(query, list(datasets)), attributes.OF_SEGMENT, list(taken))


def of_evaluators(db: Session, table: pd.DataFrame, campaign: str) -> pd.DataFrame:
    query = """SELECT attribute, row(evaluator), value FROM public_evaluator_attributes
               WHERE campaign = ? ORDER BY attribute"""
    return _joined(table, ["evaluator"], db.rows(query, campaign), attributes.OF_EVALUATOR, [])


def _joined(
    table: pd.DataFrame, owner: list[str], rows: Iterable[tuple[str, object, str]], role: str, taken: list[str]
) -> pd.DataFrame:
    values: dict[str, dict[object, str]] = defaultdict(dict)
    for attribute, whose, value in rows:
        values[attribute][whose] = value
    for attribute, own in values.items():
        cells = [*map(own.get, zip(*(table[column].tolist() for column in owner), strict=True))]
        if any(cells):
            table[attributes.column_of(attribute, role, taken)] = pd.Series(cells, table.index, dtype=object)
    return table
