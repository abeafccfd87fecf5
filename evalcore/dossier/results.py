"""The report's sections on what the evaluators found."""

from collections.abc import Iterator

import pandas as pd

from evalcore.dossier import blocks
from evalcore.dossier.blocks import Block, Cell, Table, Text
from evalcore.protocols.base import Measure
from evalcore.reports.cells import ABOUT_ROUGH, ROUGH
from evalcore.reports.contest import deciding
from evalcore.reports.findings import findings
from evalcore.reports.ranking import head_to_head, ranking
from evalcore.reports.report import crosstab, describe_measure
from evalcore.reports.robustness import robustness
from evalcore.reports.scope import Scope
from evalcore.store.database import Store

_RANKING = {"rank": "Rank", "cluster": "Group", "model": "Model", "score": "Score", "interval": "95% interval"}


def by_language(table: pd.DataFrame) -> Iterator[tuple[list[Block], pd.DataFrame]]:
    """Each language's rows, with a heading if there are several."""
    if "language" not in table or table["language"].nunique() < 2:
        yield from [([], table)] * bool(len(table))
        return
    for language, rows in table.groupby("language", sort=False):
        yield [Text(str(language), "heading")], rows


def _places(measure: Measure) -> int:
    return 3 if measure.standardised else 2


def _direction(measure: Measure) -> str:
    return f"{measure.explanation} {'Higher' if measure.higher_is_better else 'Lower'} is better."


def ranked(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    table, measure = ranking(store, scope.names, measure.name), deciding(scope, measure)
    yield Text(table.attrs["verdict"], "lead")
    yield from (Text(note, "note") for note in table.attrs["notes"])
    for heading, rows in by_language(table):
        yield from heading
        titles = (
            _RANKING
            | {"segments": "Segments", "judgments": "Judgments"}
            | ({"note": "Note"} if rows["note"].any() else {})
        )
        yield blocks.forest(rows, titles, measure.label, measure.higher_is_better, _places(measure))
    if len(table):
        yield Text(
            f"{_direction(measure)} The intervals hold for these evaluators. A new group starts where the tests "
            "separate the models above from those below; whether intervals overlap is no test.",
            "small",
        )
        if (table["note"] == ROUGH).any():
            yield Text(ABOUT_ROUGH, "small")


def pairs(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    table, places = head_to_head(store, scope.names, measure.name), _places(deciding(scope, measure))
    for heading, rows in by_language(table):
        models = list(dict.fromkeys([*rows["model"], *rows["other"]]))
        found = {
            (row["model"], row["other"]): blocks.cell(row["difference"], places)._replace(
                strong=pd.notna(row["better"]), shade=0.4 * pd.notna(row["better"])
            )
            for row in rows.to_dict("records")
        }
        header = [Cell("Model"), *(Cell(f"vs {n}", number=True) for n in range(2, len(models) + 1))]
        body = [
            [Cell(f"{n}. {model}"), *(found.get((model, other), Cell("")) for other in models[1:])]
            for n, model in enumerate(models, 1)
        ]
        yield from heading
        yield from blocks.in_parts(Table(header, body), most=14)
    if len(table):
        yield Text(
            "The row's score less that of the numbered model, on the segments that they share. "
            "Bold where one of the two is shown to be better (p < 0.05).",
            "small",
        )


def _crossed(wide: pd.DataFrame, measure: Measure, *, shaded: bool = False) -> list[Table]:
    labels = [name for name in wide.columns if wide[name].dtype.kind != "f"]
    table = blocks.table(
        wide.rename(columns={name: name.replace("_", " ").capitalize() for name in labels}), places=_places(measure)
    )
    if shaded:
        values = wide.drop(columns=labels).to_numpy(float, na_value=0)
        for row, shades in zip(table.rows, values / (values.max(initial=0) or 1), strict=True):
            row[len(labels) :] = [c._replace(shade=s) for c, s in zip(row[len(labels) :], shades, strict=True)]
    return blocks.in_parts(table, len(labels))


def measures(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    every = scope.protocol.measures()
    wide = crosstab(store, scope.names, "model", "measure").dropna(axis="columns", how="all")
    if len(every) > 1 and len(wide):
        titles = {one.name: f"{one.label} {'↑' if one.higher_is_better else '↓'}" for one in every}
        yield from _crossed(
            wide.rename(columns={n: t for n, t in titles.items() if n not in ("model", "language")}), measure
        )
        yield Text("↑ means that higher is better, ↓ that lower is.", "small")


def datasets(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    wide = crosstab(store, scope.names, "model", "dataset", measure.name)
    if len(wide.select_dtypes(float).columns) > 2:
        yield from _crossed(wide, measure)
        yield Text(f"{_direction(measure)} The average gives each dataset the same weight.", "small")


def errors(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    if not measure.has_errors:
        return
    shown = False
    for key in ("error_type", "severity"):
        wide = crosstab(store, scope.names, key, "model", measure.name).drop(columns="Average")
        totals = wide.select_dtypes(float).sum(axis=1).sort_values(ascending=False, kind="stable")
        if totals.any():
            shown = True
            yield from _crossed(wide.loc[totals[totals > 0].index], measure, shaded=True)
    if shown:
        penalty = describe_measure(store, scope.names, measure.name, "severity")
        yield Text(f"{_direction(penalty)} A model's cells add up to its whole penalty.", "small")


def own_findings(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    for finding in findings(store, scope.names):
        yield Text(finding.title, "heading")
        yield blocks.table(finding.table, {name: name.replace("_", " ").capitalize() for name in finding.table.columns})
        yield Text(finding.explanation, "small")


def robust(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    for heading, rows in by_language(robustness(store, scope.names, measure.name)):
        upset = rows[~rows["same_best"] | (rows["reversals"] > 0)]
        yield from heading
        yield Text(
            "The ranking was made again with each evaluator or dataset left out, and under other weights where "
            f"errors have them. Of these {len(rows):,} changes, {rows['same_best'].sum():,} kept the best model and "
            f"{rows['same_order'].sum():,} the whole order."
        )
        if len(upset):
            yield blocks.table(upset, {"change": "Change", "best": "Best model", "reversed": "Overturned"})
