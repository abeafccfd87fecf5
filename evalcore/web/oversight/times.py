"""Times as distances from now, which need no time zone."""

from datetime import datetime

import pandas as pd

from evalcore.store.session import now

_UNITS = (("day", 86_400, 2), ("hour", 3600, 2), ("minute", 60, 1))


def relative(moment: datetime | None) -> str:
    if moment is None or pd.isna(moment):
        return ""
    seconds = (moment - now()).total_seconds()
    for unit, length, fewest in _UNITS:
        if abs(seconds) >= length * fewest:
            count = round(abs(seconds) / length)
            distance = f"{count} {unit}{'s' * (count > 1)}"
            return f"in {distance}" if seconds > 0 else f"{distance} ago"
    return "in a moment" if seconds > 0 else "just now"
