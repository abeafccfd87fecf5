"""Times as people and spreadsheets write them. A date is read only if it can mean one day."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser

from evalcore.errors import InvalidInput
from evalcore.formats.bundle import as_time
from evalcore.protocols.tables import is_blank

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
# Since 1970, or as a spreadsheet counts days.
_COUNTED = re.compile(r"(?=\d{5})(?:\d{9,10}(?:(?P<milliseconds>\d{3})|\.\d*)?|(?P<days>[3-6]\d{4}(?:[.,]\d+)?))")
# Mechanical Turk writes Pacific time. Most other abbreviations stand for several zones.
_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


class Dates:
    """Reads the cells of one column, in which a date such as 25/03/2026 settles the order for the others."""

    def __init__(self, cells: Iterable[object]) -> None:
        found = (_DAY_AND_MONTH.search(cell) for cell in cells if isinstance(cell, str) and not cell[:4].isdecimal())
        orders = {int(date[1]) > 12 for date in found if date and max(int(date[1]), int(date[3])) > 12}
        self._day_first = orders.pop() if len(orders) == 1 else None

    def read(self, cell: str | None) -> datetime | None:
        """In UTC, which a time without a zone is taken to be."""
        if cell is None or is_blank(cell):
            return None
        typed = cell.strip()
        if counted := _COUNTED.fullmatch(typed):
            if not counted["days"]:
                return as_time(float(typed) / (1000 if counted["milliseconds"] else 1))
            return datetime(1899, 12, 30) + timedelta(seconds=round(86_400 * float(typed.replace(",", "."))))
        try:
            moment = self._parse(typed)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, ArithmeticError):
            raise InvalidInput(
                f"The time '{typed[:40]}' cannot be read. Write it as 2024-01-31 14:30, "
                "or leave the column out (--column submitted_at=ignore)."
            ) from None

    def _parse(self, typed: str) -> datetime:
        try:
            return datetime.fromisoformat(typed)
        except ValueError:
            if len(typed) > 60:
                raise
        day_first = self._is_day_first(typed)
        one, other = (parser.parse(typed, default=day, dayfirst=day_first, tzinfos=_zone) for day in _DEFAULTS)
        if one != other or not (re.search(r"\d{4}|[A-Za-z]{3}", typed) or _DAY_AND_MONTH.search(typed)):
            raise ValueError("part of the date is missing")
        return one

    def _is_day_first(self, typed: str) -> bool:
        if (date := _DAY_AND_MONTH.search(typed)) is None:
            return False
        first, second = int(date[1]), int(date[3])
        if first == second or max(first, second) > 12:
            return first > 12
        if self._day_first is None and date[2] != ".":  # with points, the day comes first everywhere
            raise InvalidInput(
                f"In the date '{date[0]}', either number could be the day. Write dates as 2024-01-31, "
                "or leave the column out (--column submitted_at=ignore)."
            )
        return self._day_first is not False


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is not None and name not in _HOURS:
        raise ValueError(f"unknown time zone {name}")
    return None if name is None else timezone(timedelta(hours=_HOURS[name]))
