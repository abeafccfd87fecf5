"""One printed page on a round, for someone who will never open the app. It names no evaluator."""

from collections.abc import Iterator

from evalcore.campaigns.monitoring import deadlines
from evalcore.campaigns.monitoring.effort import money
from evalcore.campaigns.monitoring.overview import Round, overview
from evalcore.campaigns.monitoring.verdicts import gates
from evalcore.campaigns.review.quality.summary import quality_summary
from evalcore.formats import language_names
from evalcore.html_report import blocks, results
from evalcore.html_report.blocks import Block, Text
from evalcore.html_report.page import render
from evalcore.html_report.subject import Subject
from evalcore.numbers import counted, decimals, duration, fixed
from evalcore.reports.keys import NOBODY
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.release.gate import WHOLE, Gate
from evalcore.reports.scope import is_model_labelled, resolve
from evalcore.store.database import Store

_MOST_ROWS, _MOST_ERROR_TYPES = 12, 3
_RANKING = {"rank": "Rank", "model": "Model", "score": "Score", "interval": "95% CI"}
_CHANGES = {"part": "Texts", "outcome": "Outcome", "score": "Change", "interval": "95% CI"}
_INTERVAL = "A line is the 95% confidence interval (CI): where the figure would likely fall on more text of this kind."


def summary(store: Store, campaign: str, *, cost: bool = False) -> str:
    """The verdict, the ranking and the work behind them, as one HTML page with no script and no outside file.

    `cost` adds the cost, for a manager. It is left out unasked, since with a small team it gives their pay away.
    """
    [one] = overview(store, campaign)
    scope = resolve(store, query := Query.of(one.campaign))
    subject = Subject(store, query, scope, scope.measure(None), False, ())
    found = gates(store, one.campaign)
    sections: dict[str, list[Block]] = {
        "Verdict": [Text(one.verdict.text, "lead"), *_cautions(subject, one)],
        "What changed": list(_changes(found)),
        "Scores": [] if found else list(_ranking(subject)),
        "The work": [Text(" ".join(_work(subject, one, cost)))],
    }
    return render(subject, "summary", {title: own for title, own in sections.items() if own})


def _cautions(subject: Subject, one: Round) -> Iterator[Block]:
    with subject.store.read() as db:
        is_model = is_model_labelled(db, subject.scope.campaigns[0])
    origins = load(subject.store, subject.scope, subject.measure).judgments["origin"]
    cautions = {
        "These judgments were made by a model, and not by people.": is_model,
        "These judgments are simulated.": (origins == "simulated").any(),
        "The round was closed before all of its planned work was done.": one.state in ("closed", "archived")
        and one.done < one.total,
        "The checks on the evaluators raised a warning, and the work in question still counts. Ask the round's manager "
        "before you act on this result.": quality_summary(subject.store, one.campaign).state == "warning",
    }
    if said := [sentence for sentence, holds in cautions.items() if holds]:
        yield Text(" ".join(said), "note")


def _changes(found: list[Gate]) -> Iterator[Block]:
    """Each candidate against the baseline. Where not every slice fits on the page, those that did not pass are kept."""
    for gate in found:
        yield Text(f"{gate.candidate} against {gate.baseline}: {gate.summary}")
        table = gate.table
        if table["change"].isna().all():
            continue
        pressing = table["outcome"].map({"fail": 0, "undecided": 1, "pass": 2}).sort_values(kind="stable")
        shown = table.loc[sorted(pressing.index[: _MOST_ROWS // len(found) ** 2 or 1])]
        parts = [" · ".join(_named(key, row[key]) for key in gate.keys) or "All" for row in shown.to_dict("records")]
        shown = shown.assign(part=parts, score=shown["change"], outcome=shown["outcome"].str.capitalize())
        label = f"Change in {gate.measure.label.lower()}"
        yield blocks.forest(shown, _CHANGES, label, gate.measure.higher_is_better, decimals(shown["change"]))
        if len(shown) < len(table):
            yield Text(f"The app has {counted(len(table) - len(shown), 'more row')}.", "small")
    if found:
        rule = (
            f"A candidate passes if it is shown to be no more than the margin of {found[0].margin:g} worse than the "
            "baseline. It fails if it is shown to be worse, and does not pass."
        )
        yield Text(f"{results.direction(found[0].measure)} {_INTERVAL} {rule}", "small")


def _named(key: str, value: str) -> str:
    return "All" if value == WHOLE else language_names.label(value) if key == "language" else value


def _ranking(subject: Subject) -> Iterator[Block]:
    result = subject.result("ranking")
    table, measure = result.table, result.measure
    if table.empty:
        return
    titles, label = _RANKING, measure.label
    if "adjusted" in table and table["adjusted"].notna().any():
        label += ", adjusted"
        table = table.assign(score=table["adjusted"], low=table["adjusted_low"], high=table["adjusted_high"])
    shown = table.head(_MOST_ROWS)
    if "language" in table:
        titles = {"language": "Language"} | titles
        shown = table.groupby("language").head(max(1, _MOST_ROWS // table["language"].nunique()))
        shown = shown.assign(language=shown["language"].map(language_names.label))
    yield blocks.forest(shown, titles, label, measure.higher_is_better, result.places)
    rest = f" The full report has {counted(len(table) - len(shown), 'more row')}." * (len(shown) < len(table))
    adjusted = " The scores are adjusted for a fairer comparison; the full report says how." * (label != measure.label)
    yield Text(f"{results.direction(measure)} {_INTERVAL}{adjusted}{rest}", "small")
    if subject.measure.has_errors:
        yield from _main_errors(subject)


def _main_errors(subject: Subject) -> Iterator[Block]:
    penalties = subject.result("report", by=("error_type",)).table.set_index("error_type")["score"]
    if penalties.sum() > 0:
        shares = (100 * penalties[penalties > 0] / penalties.sum()).nlargest(_MOST_ERROR_TYPES)
        named = ", ".join(f"{name} ({fixed(share, 0)}%)" for name, share in shares.items())
        yield Text(f"Over all models, the error types with the largest shares of the penalty are {named}.")


def _work(subject: Subject, one: Round, cost: bool) -> Iterator[str]:
    judged, effort = load(subject.store, subject.scope, subject.measure).judgments, one.effort
    if len(judged):
        people, segments = counted(len({*judged["evaluator"]} - {NOBODY}), "evaluator"), judged["place"].nunique()
        languages = sorted(map(language_names.label, judged["language"].unique()))
        where = ", ".join(languages) if len(languages) <= 6 else f"{len(languages)} languages"
        models = counted(judged["model"][judged["model"] != subject.scope.protocol.baseline].nunique(), "model")
        yield f"{people} judged {models} on {counted(segments, 'segment')} ({where})."
        if (judged["carried"] & (judged["origin"] != "identical")).any():
            yield "Texts that had not changed kept their judgments from the earlier round."
    if one.done < one.total:
        yield f"Of {counted(one.total, 'planned judgment')}, {one.done:,} {'is' if one.done == 1 else 'are'} done."
    if effort.hours_spent:
        paid = f" and cost {money(effort.cost_spent)}" if cost and effort.cost_spent is not None else ""
        yield f"The work has taken {duration(effort.hours_spent)}{paid}."
    if effort.hours_left:
        due = f" and cost {money(effort.cost_left)}" if cost and effort.cost_left is not None else ""
        yield f"The rest should take {duration(effort.hours_left)}{due}."
        if one.deadline:
            yield f"The deadline is {deadlines.spoken(one.deadline)}."
    if cost and effort.caveat:
        yield effort.caveat
