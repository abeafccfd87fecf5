"""The report's sections on how far the results can be trusted."""

from collections.abc import Iterator

import pandas as pd

from evalcore.campaigns.review.exclusions import exclusions
from evalcore.campaigns.review.quality.agreement import agreement
from evalcore.campaigns.review.quality.evaluators import flagged_evaluators
from evalcore.dossier import blocks
from evalcore.dossier.blocks import Block, Text
from evalcore.protocols.base import Measure
from evalcore.reports.scope import Scope
from evalcore.store.database import Store


def _each_campaign(scope: Scope, found: list[pd.DataFrame], titles: dict[str, str]) -> list[Block]:
    """One table of all the campaigns' rows; none if they have none."""
    rows = [table.assign(campaign=name) for name, table in zip(scope.names, found, strict=True) if len(table)]
    named = {"campaign": "Campaign"} if len(scope.names) > 1 else {}
    return [blocks.table(pd.concat(rows), named | titles)] if rows else []


def flags(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    found = [flagged_evaluators(store, name) for name in scope.names]
    for table in _each_campaign(scope, found, {"evaluator": "Evaluator", "flag": "Why"}):
        yield Text(
            "The quality checks flag these evaluators. Their judgments still count in every figure here.", "note"
        )
        yield table


def agreeing(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    labels = {one.name: one.label for one in scope.protocol.measures()} | {"marked words": "Marked words"}
    found = [agreement(store, name).replace({"measure": labels}) for name in scope.names]
    titles = {"measure": "On", "statistic": "Statistic", "value": "Value", "items": "Outputs"}
    shown = _each_campaign(scope, found, titles)
    yield from shown
    if shown:
        yield Text(
            "Of the outputs that two or more people judged. 1 is full agreement. An alpha of 0 is chance.", "small"
        )
    else:
        yield Text("No output has been judged by two people, so agreement cannot be measured.")


def excluded(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    titles = {name: name.capitalize() for name in ("evaluator", "dataset", "segment", "model", "reason")}
    yield from _each_campaign(scope, [exclusions(store, name) for name in scope.names], titles) or [
        Text("No evaluator, segment or output has been excluded.")
    ]
