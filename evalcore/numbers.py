"""The one rounding rule of every page, chart, command and printed table."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal

_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def rounded(value: float, places: int) -> float:
    """Halves go away from zero, as in a spreadsheet: 2.125 becomes 2.13, where Python's own rule gives 2.12.

    Only fourteen digits are read, so that the order in which a score was added up cannot decide a half.
    """
    if not math.isfinite(value):
        return value
    return float(Decimal(f"{value:.14g}").quantize(Decimal(1).scaleb(-places), context=_EXACT)) + 0.0


def fixed(value: float, places: int, style: str = "") -> str:
    """`style` may hold "+" for a sign and "," for separators between thousands."""
    return format(rounded(value, places), f"{style}.{places}f")


def p_value(value: float, places: int) -> str:
    """No p-value is zero, however small it is."""
    return fixed(value, places) if rounded(value, places) else f"< {fixed(10**-places, places)}"


def decimals(scores: Iterable[float]) -> int:
    """Enough places to tell scores apart, and no more."""
    largest = max((abs(score) for score in scores if math.isfinite(score)), default=0)
    return 1 if largest >= 20 else 2 if largest >= 1 else 3


def duration(hours: float) -> str:
    """Working time as people say it: "40 minutes", "2.5 hours", "130 hours"."""
    if (minutes := round(60 * hours)) < 60:
        return counted(minutes, "minute") if minutes or not hours else "under a minute"
    amount = fixed(hours, 1 if hours < 10 else 0, ",").removesuffix(".0")
    return "1 hour" if amount == "1" else f"{amount} hours"


def about(hours: float) -> str:
    """An estimate of working time."""
    return f"about {said}" if (said := duration(hours))[0].isdigit() else said


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
