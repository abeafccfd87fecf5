"""The report's sections on what the evaluators found."""

from collections.abc import Iterator

import pandas as pd

from evalcore.campaigns.monitoring.verdicts import verdict
from evalcore.html_report import blocks
from evalcore.html_report.blocks import Block, Cell, Table, Text
from evalcore.html_report.subject import Subject
from evalcore.numbers import decimals
from evalcore.protocols.base import Measure
from evalcore.reports.findings import findings
from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.result import LABELS
from evalcore.reports.scorecard.figures import leads_with_scorecard, scorecard_of
from evalcore.text import as_heading

_RANKING = {"rank": "Rank", "cluster": LABELS["cluster"], "model": "Model", "score": "Score", "interval": "95% CI"}
_MOST_NAMED = 5  # models whose names fit across the head-to-head table


def by_language(table: pd.DataFrame) -> Iterator[tuple[list[Block], pd.DataFrame]]:
    """Each language's rows, with a heading if there are several."""
    if "language" not in table or table["language"].nunique() < 2:
        yield from [([], table)] * bool(len(table))
        return
    for language, rows in table.groupby("language", sort=False):
        yield [Text(str(language), "heading")], rows


def direction(measure: Measure) -> str:
    return f"{measure.explanation} {'Higher' if measure.higher_is_better else 'Lower'} is better."


def release(subject: Subject) -> Iterator[Block]:
    """The gate's verdict, which is on the round as it stands, and so is left out of a report on part of it."""
    scope = subject.scope
    is_whole = len(scope.names) == 1 and not (scope.where or scope.discards or scope.originals)
    if is_whole and scope.protocol.settings.baseline:
        found = verdict(subject.store, scope.names[0])
        yield from [Text(found.text, "lead")] * (found.source == "gate")


def ranked(subject: Subject) -> Iterator[Block]:
    result = subject.result("ranking")
    measure = result.measure
    yield Text(result.verdict, "lead")
    yield from (Text(note, "note") for note in result.notes)
    for heading, rows in by_language(result.table):
        yield from heading
        titles, label = _RANKING, measure.label
        if "adjusted" in rows and rows["adjusted"].notna().any():
            titles, label = titles | {"score": LABELS["adjusted"], "raw": "Raw score"}, f"{label}, adjusted"
            rows = rows.assign(
                raw=rows["score"], score=rows["adjusted"], low=rows["adjusted_low"], high=rows["adjusted_high"]
            )
        titles = (
            titles
            | {"segments": "Segments", "judgments": "Judgments"}
            | ({"note": "Note"} if rows["note"].any() else {})
        )
        yield blocks.forest(rows, titles, label, measure.higher_is_better, result.places)
    if len(result.table):
        yield Text(
            f"{direction(measure)} {result.method} A new significance cluster starts where the tests separate the "
            "models above from those below; whether intervals overlap is no test.",
            "small",
        )


def scorecard(subject: Subject) -> Iterator[Block]:
    if not leads_with_scorecard(subject.scope.protocol) or subject.scope.where.keys() & ERROR_KEYS:
        return
    card = scorecard_of(subject.store, subject.query.grouped("model"), None)
    if len(card.table):
        yield from [Text(card.verdict, "lead")] * bool(card.verdict)
        titles = {name: card.header(name) for name in card.table.columns if name not in ("segments", "note")}
        yield blocks.table(card.table, titles, card.places)
        yield Text(card.method, "small")


def pairs(subject: Subject) -> Iterator[Block]:
    result = subject.result("head_to_head")
    table, places = result.table, result.places
    for heading, rows in by_language(table):
        models = list(dict.fromkeys([*rows["model"], *rows["other"]]))
        found = {
            (row["model"], row["other"]): blocks.cell(row["difference"], places)._replace(
                strong=pd.notna(row["better"]), shade=0.4 * pd.notna(row["better"])
            )
            for row in rows.to_dict("records")
        }
        # The last model has no row to give its name.
        named = models if len(models) <= _MOST_NAMED else models[-1:]
        titles = [f"vs {n}" + f". {model}" * (model in named) for n, model in enumerate(models, 1)]
        header = [Cell("Model"), *(Cell(title, number=True) for title in titles[1:])]
        body = [
            [Cell(f"{n}. {model}"), *(found.get((model, other), Cell("")) for other in models[1:])]
            for n, model in enumerate(models, 1)
        ]
        yield from heading
        yield from blocks.in_parts(Table(header, body), most=14)
    if len(table):
        yield Text(
            "The row's score less that of the numbered model, on the segments that they share. "
            "Bold where one of the two is shown to be better (p < 0.05, for each pair alone).",
            "small",
        )


def _crossed(wide: pd.DataFrame, places: int | None, *, shaded: bool = False) -> list[Table]:
    """Without `places`, each column has a scale of its own."""
    labels = [name for name in wide.columns if wide[name].dtype.kind != "f"]
    own = {name: decimals(wide[name]) if places is None else places for name in wide.columns.difference(labels)}
    cells = wide.assign(
        **{name: pd.Series([blocks.cell(v, n) for v in wide[name]], wide.index, object) for name, n in own.items()}
    )
    table = blocks.table(cells.rename(columns={name: as_heading(name) for name in labels}))
    if shaded:
        values = wide.drop(columns=labels).to_numpy(float, na_value=0)
        for row, shades in zip(table.rows, values / (values.max(initial=0) or 1), strict=True):
            row[len(labels) :] = [c._replace(shade=s) for c, s in zip(row[len(labels) :], shades, strict=True)]
    return blocks.in_parts(table, len(labels))


def measures(subject: Subject) -> Iterator[Block]:
    every = subject.scope.protocol.measures()
    if len(every) < 2 or subject.scope.where.keys() & ERROR_KEYS:
        return
    wide = subject.result("crosstab", by=("model",), across="measure", measures=()).table
    if len(wide := wide.dropna(axis="columns", how="all")):
        titles = {one.name: f"{one.label} {'↑' if one.higher_is_better else '↓'}" for one in every}
        yield from _crossed(
            wide.rename(columns={n: t for n, t in titles.items() if n not in ("model", "language")}), None
        )
        yield Text("↑ means that higher is better, ↓ that lower is.", "small")


def datasets(subject: Subject) -> Iterator[Block]:
    result = subject.result("crosstab", by=("model",), across="dataset")
    if len(result.table.select_dtypes(float).columns) > 2:
        yield from _crossed(result.table, result.places)
        average = "The average gives each dataset the same weight, and is empty for a model that lacks one."
        yield Text(f"{direction(result.measure)} {average}", "small")


def errors(subject: Subject) -> Iterator[Block]:
    penalty = None
    for key in ERROR_KEYS if subject.measure.has_errors else ():
        result = subject.result("crosstab", by=(key,), across="model")
        wide = result.table.drop(columns="Average")
        totals = wide.select_dtypes(float).sum(axis=1).sort_values(ascending=False, kind="stable")
        if totals.any():
            penalty = result.measure
            yield from _crossed(wide.loc[totals[totals > 0].index], result.places, shaded=True)
    if penalty:
        yield Text(f"{direction(penalty)} A model's cells add up to its whole penalty.", "small")


def own_findings(subject: Subject) -> Iterator[Block]:
    query = subject.query
    for finding in findings(subject.store, query.campaigns, dict(query.where), discards=query.discards):
        yield Text(finding.title, "heading")
        yield blocks.table(finding.table, {name: LABELS.get(name, as_heading(name)) for name in finding.table.columns})
        yield Text(finding.explanation, "small")


def robust(subject: Subject) -> Iterator[Block]:
    for heading, rows in by_language(subject.result("robustness").table):
        upset = rows[~rows["same_best"] | (rows["reversals"] > 0)]
        yield from heading
        yield Text(
            "The ranking was made again with each evaluator or dataset left out, and under other weights where "
            f"errors have them. Of these {len(rows):,} changes, {rows['same_best'].sum():,} kept the best model and "
            f"{rows['same_order'].sum():,} the whole order."
        )
        if len(upset):
            yield blocks.table(upset, {"change": "Change", "best": "Best model", "reversed": "Overturned"})
