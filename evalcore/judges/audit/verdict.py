"""Puts an audit's figures into one plain answer."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

from evalcore.errors import listing
from evalcore.judges.audit.figures import ALL_ERRORS, Figure, Language
from evalcore.numbers import counted, fixed
from evalcore.stats.bootstrap import APPROXIMATE_BELOW, FEWEST_UNITS
from evalcore.stats.concordance import LARGEST_PANEL

USEFUL = 0.2  # a correlation below which a judge saves under 5% of the work
AS_GOOD = 0.05  # how far its correlation with a person may fall short of another person's
LEANING = 0.1  # in a correlation with length
POSITION = 10  # points by which the first of two outputs may win more or less often than half


class Trust(IntEnum):
    NO = 0
    UNKNOWN = 1
    AS_AN_AID = 2
    AS_AN_EVALUATOR = 3


_ANSWERS = {
    Trust.NO: "Do not rely on this judge{}.",
    Trust.UNKNOWN: "It is too early to say whether this judge can be trusted{}.",
    Trust.AS_AN_AID: "Use this judge to help people, not to replace them{}.",
    Trust.AS_AN_EVALUATOR: "This judge does as well as one more evaluator{}.",
}


def _interval(row: Figure, places: int = 2) -> str:
    return f"{fixed(row.value, places)} (95% CI {fixed(row.low, places)} to {fixed(row.high, places)})"


def weigh(language: Language, figures: Sequence[Figure]) -> tuple[Trust, str]:
    """With the reasons."""
    rows = {row.figure: row for row in figures if row.subject in ("", ALL_ERRORS)}
    judge, noun = rows["judge"], "pair" if language.matched.is_pairwise else "output"
    if language.outputs < APPROXIMATE_BELOW or language.unit.max() + 1 < FEWEST_UNITS:
        needs = f"{APPROXIMATE_BELOW} or more, from at least {FEWEST_UNITS} segments"
        return Trust.UNKNOWN, f"It shares {counted(language.outputs, noun)} with people, and an audit takes {needs}."
    if language.people.mean.std() < 1e-9:
        return Trust.UNKNOWN, f"People gave every {noun} the same score."
    if judge.value != judge.value:
        return Trust.NO, f"It gave every {noun} the same score."
    if judge.low != judge.low:  # there is no variation between resamples
        judge = judge._replace(low=judge.value, high=judge.value)
    agrees = f"Its correlation with a person is {_interval(judge)}"
    compared = "difference" in rows and rows["people"].low == rows["people"].low
    agrees += f", and that of two people {_interval(rows['people'])}." if compared else "."
    if judge.high < USEFUL:
        return Trust.NO, agrees
    if judge.low <= 0:
        return Trust.UNKNOWN, f"{agrees} More {noun}s in common would settle it."
    doubts = list(_doubts(language, rows))
    if not compared:
        doubts.append(f"Too few {noun}s were judged by two people to say whether it does as well as one.")
    elif not rows["difference"].low > -AS_GOOD:
        shown = "It agrees less" if rows["difference"].high < 0 else "It is not shown to agree as well"
        doubts.insert(
            0, f"{shown} with people {'than' if rows['difference'].high < 0 else 'as'} they do with each other."
        )
    return Trust.AS_AN_AID if doubts else Trust.AS_AN_EVALUATOR, " ".join([agrees, *doubts, *_worth(rows)])


def _doubts(language: Language, rows: Mapping[str, Figure]) -> Iterator[str]:
    pairs, missed = language.order()
    if missed:
        (better, worse), *_ = missed
        yield (
            f"Of the {counted(pairs, 'pair')} of models that people clearly tell apart, it gets {len(missed):,} "
            f"wrong: people put {better} above {worse}, and it does not."
        )
    if "comparison" in rows and not rows["comparison"].low > 1:
        yield "Beyond the order of the models, it is not shown to tell which of a segment's outputs is better."
    biased = language.biased_models()
    leanings = [
        f"{verb} {listing(names, 3)}"
        for verb, sign in (("overrates", 1), ("underrates", -1))
        if (names := [name for name, bias in biased.items() if bias * sign > 0])
    ]
    if leanings and (stretch := language.stretch()):
        yield f"It makes the gaps between the models look {'larger' if stretch > 0 else 'smaller'} than people do."
    elif leanings:
        yield f"Next to the other models, it {' and '.join(leanings)}."
    if (length := rows.get("length_difference")) and length.low * length.high > 0 and abs(length.value) >= LEANING:
        yield f"It favours {'longer' if length.value > 0 else 'shorter'} outputs more than people do."
    if (first := rows.get("first_judge")) and abs(first.value - 50) >= POSITION and not first.low <= 50 <= first.high:
        yield f"It favours the output that it is shown {'first' if first.value > 50 else 'second'}."


def _worth(rows: Mapping[str, Figure]) -> Iterator[str]:
    if (panel := rows.get("panel")) and panel.high >= LARGEST_PANEL and panel.low > 1:
        yield f"One of its judgments is worth at least {fixed(panel.low, 1)} of a person's."
    elif panel and panel.low > 0:
        yield f"One of its judgments is worth {_interval(panel, 1 if panel.value >= 1 else 2)} of a person's."
    row = rows.get("comparison", rows["score"])
    if row.low > 1:
        purpose = "comparing two models" if row.figure == "comparison" else "scoring a model"
        yield f"With its help, 100 human judgments do the work of about {fixed(100 * row.value, 0, ',')} in {purpose}."


def conclude(weighed: Mapping[str, tuple[Trust, str]]) -> tuple[Trust, str]:
    """Several languages get the answer of the one where the judge does worst, with its reasons."""
    worst = min(weighed, key=lambda name: weighed[name][0])
    trust, reasons = weighed[worst]
    if len(weighed) == 1:
        return trust, f"{_ANSWERS[trust].format('')} {reasons}"
    alike = {level: [name for name in weighed if weighed[name][0] == level] for level in Trust}
    answers = [_ANSWERS[level].format(f" in {listing(names)}") for level, names in alike.items() if names]
    return trust, f"{' '.join(answers)} In {worst}: {reasons[0].lower()}{reasons[1:]}"
