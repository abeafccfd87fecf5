"""Calibration pairs from a table with a column for each text and each expected score."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns
from evalcore.formats.source import File, Reading, Source
from evalcore.protocols.base import Json
from evalcore.protocols.tables import number

_TEXTS = ("output", "reference", "source")


def pair(row: Mapping[str, Any], measures: Sequence[str]) -> Json:
    """One row as the setting `calibration` holds it."""
    expected = {name: row[name] for name in measures if row.get(name) not in (None, "")}
    return {name: row.get(name) or None for name in _TEXTS} | {"expected": expected}


def read(file: File, measures: Sequence[str]) -> list[Json]:
    source = Source(file, Reading())
    with source.blamed():
        spellings = {name: columns.USUAL[name] for name in _TEXTS}
        spellings |= {name: f"expected{columns.key(name)} {columns.key(name)}" for name in measures}
        roles = columns.assign(source.table.header, spellings, {})
        columns.require(source.table.header, roles, "output")
        if not set(roles.values()) & set(measures):
            raise InvalidInput(f"No column holds an expected score. Call one of them: {listing(measures)}.")
        return [
            pair({**row, **{name: number(str(row[name]), name) for name in measures if row.get(name)}}, measures)
            for row in source.named_rows(roles)
        ]
