"""Numbers that describe models, such as a parameter count, and scores set against them."""

import math
import re
from collections.abc import Mapping

import pandas as pd

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.reports.frames import report
from evalcore.reports.query import Names, Where
from evalcore.store.database import Store
from evalcore.store.session import Session

_LONGEST_NAME = 100
_NUMBER = re.compile(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?)\s*([kmbt]?)")
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


def set_model_attribute(store: Store, attribute: str, values: Mapping[str, float | str | None]) -> None:
    """By model: a number, text such as "220M" or "1.5B", or None or "" to remove the value."""
    attribute = attribute.strip()
    if not 0 < len(attribute) <= _LONGEST_NAME:
        raise InvalidInput(f"Name the attribute in at most {_LONGEST_NAME} characters, such as 'parameters'.")
    numbers = {model: _number(value) for model, value in values.items()}

    def change(db: Session) -> None:
        known = db.column("SELECT DISTINCT model FROM model_outputs ORDER BY 1")
        for model, number in numbers.items():
            if model not in known:
                raise NotFound(f"There is no model '{model}'. Models: {listing(known, 40)}.")
            if number is None:
                db.run("DELETE FROM model_attributes WHERE model = ? AND attribute = ?", model, attribute)
            else:
                db.run("INSERT OR REPLACE INTO model_attributes VALUES (?, ?, ?)", model, attribute, number)

    store.write(change)


def _number(value: float | str | None) -> float | None:
    typed = "" if value is None else str(value).strip().lower()
    if not typed:
        return None
    match = _NUMBER.fullmatch(typed)
    try:
        number = float(match[1].replace(",", "")) * _MULTIPLES[match[2]] if match else math.nan
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InvalidInput(f"'{value}' is not a number. Write it as 1500000, 1.5M or 7B.")
    return number


def model_attributes(store: Store) -> pd.DataFrame:
    """Columns: model, attribute, value."""
    with store.read() as db:
        return db.frame("SELECT model, attribute, value FROM model_attributes ORDER BY attribute, value, model")


def score_against(
    store: Store, campaign: Names, attribute: str, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """The report by model, with the attribute's `value`, for the models that have one."""
    known = model_attributes(store)
    values = known[known["attribute"] == attribute]
    if values.empty:
        raise NotFound(f"No model has the attribute '{attribute}'. Attributes: {listing(known['attribute'].unique())}.")
    return values.merge(
        report(store, campaign, "model", measure, where, discards=discards, originals=originals), on="model"
    )
