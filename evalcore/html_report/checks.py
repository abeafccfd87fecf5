"""The report's sections on how far the results can be trusted."""

from collections.abc import Iterator

import pandas as pd

from evalcore.campaigns.review.exclusions import exclusions
from evalcore.campaigns.review.quality.agreement import agreement
from evalcore.campaigns.review.quality.evaluators import flagged_evaluators
from evalcore.campaigns.review.quality.summary import quality_summary
from evalcore.html_report import blocks
from evalcore.html_report.blocks import Block, Text
from evalcore.html_report.subject import Subject
from evalcore.reports.result import LABELS
from evalcore.reports.scope import Scope


def _each_campaign(scope: Scope, found: list[pd.DataFrame], titles: dict[str, str]) -> list[Block]:
    """One table of all the campaigns' rows; none if they have none."""
    rows = [table.assign(campaign=name) for name, table in zip(scope.names, found, strict=True) if len(table)]
    named = {"campaign": "Campaign"} if len(scope.names) > 1 else {}
    return [blocks.table(pd.concat(rows), named | titles)] if rows else []


def flags(subject: Subject) -> Iterator[Block]:
    store, scope = subject.store, subject.scope
    for name in scope.names:
        summary = quality_summary(store, name)
        opening = f"{name}: " * (len(scope.names) > 1)
        yield Text(opening + summary.sentence, "note" if summary.state == "warning" else "body")
    found = [flagged_evaluators(store, name) for name in scope.names]
    yield from _each_campaign(scope, found, {"evaluator": "Flagged evaluator", "flag": "Why"})


def agreeing(subject: Subject) -> Iterator[Block]:
    store, scope = subject.store, subject.scope
    labels = {one.name: one.label for one in scope.protocol.measures()}
    labels |= {"marked words": "Marked words", "single gaps": "Single gaps"}
    found = [agreement(store, name).replace({"measure": labels}) for name in scope.names]
    titles = {"measure": "On", "statistic": "Statistic", "value": "Value"}
    titles |= {"low": LABELS["low"], "high": LABELS["high"], "items": "Items"}
    shown = _each_campaign(scope, found, titles)
    yield from shown
    if shown:
        yield Text(
            "Of the outputs that two or more people judged. 1 is full agreement. An alpha of 0 is chance.", "small"
        )
    else:
        yield Text("No output has been judged by two people, so agreement cannot be measured.")


def excluded(subject: Subject) -> Iterator[Block]:
    store, scope = subject.store, subject.scope
    titles = {name: name.capitalize() for name in ("evaluator", "dataset", "segment", "model", "reason")}
    yield from _each_campaign(scope, [exclusions(store, name) for name in scope.names], titles) or [
        Text("No evaluator, segment or output has been excluded.")
    ]
