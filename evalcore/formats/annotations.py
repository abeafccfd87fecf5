"""What other annotation tools export: any mix of spans, ratings and post-edits for one output.

A campaign has one protocol, so each kind of answer gets a campaign of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from evalcore.formats import limits, weights
from evalcore.formats.bundle import Bundle, Judgment, Part, Segment, as_text, comparable
from evalcore.formats.table import Cell, as_cell, trimmed
from evalcore.protocols.base import Json
from evalcore.protocols.da.table import ONLY
from evalcore.protocols.scores.protocol import MOST_QUANTITIES
from evalcore.protocols.tables import Judged

MODEL_LABELLED = "model-labelled"
_LABELS = {
    "esa": "esa", "mqm": "errors", "da": "ratings", "pe": "post-edits", "pairwise": "comparisons", "scores": "choices",
}  # fmt: skip


@dataclass(slots=True)
class Annotation:
    """All that one evaluator said of one output. `judgment` says who and when, and has no answers yet."""

    judgment: Judgment
    model: str | None
    output: str | None
    errors: list[Json] | None = None  # None where no spans were asked for; type and severity may be empty
    scores: dict[str, float] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)  # by question
    edit: str | None = None


def judge(
    bundle: Bundle, annotations: Sequence[Annotation], wanted: str | None, comparisons: Iterable[Judgment] = ()
) -> None:
    """`wanted` is the protocol of the user's preset. Its answers, or else the richest kind, get the main campaign."""
    found: dict[tuple[bool, str], list[Judgment]] = defaultdict(list)
    for protocol, one, answer in _answers(annotations, wanted):
        judgment = replace(one.judgment, judged=[Judged(one.model, one.output, answer)])
        found[judgment.origin == MODEL_LABELLED, protocol].append(judgment)
    for judgment in comparisons:
        found[False, "pairwise"].append(judgment)
    order = sorted(found, key=lambda key: (key[0], key[1] != wanted, list(_LABELS).index(key[1])))
    for by_model, protocol in order:
        label = f"{MODEL_LABELLED} {_LABELS[protocol]}" if by_model else _LABELS[protocol]
        campaign = bundle if (by_model, protocol) == order[0] else bundle.other_campaign(label)
        campaign.protocol, campaign.rates_twice = protocol, bundle.rates_twice
        for judgment in bundle.file.walk([(j.row or 0, j) for j in found[by_model, protocol]], "Checking"):
            campaign.judge(judgment)
        _choose_scheme(campaign)


def _answers(annotations: Sequence[Annotation], wanted: str | None) -> Iterator[tuple[str, Annotation, Json]]:
    marked = [one for one in annotations if one.errors is not None]
    errors = [error for one in marked for error in one.errors or ()]
    is_weighted = any(error["severity"] for error in errors) or not errors
    is_typed = any(error["type"] for error in errors)
    is_esa = (
        is_weighted
        and (wanted == "esa" or (wanted != "mqm" and not is_typed))
        and all(len(one.scores) == 1 for one in marked)
    )
    options: dict[str, dict[str, None]] = defaultdict(dict)
    for one in annotations:
        for question, chosen in one.choices.items():
            options[question] |= dict.fromkeys(chosen)
    limits.check(sum(map(len, options.values())), MOST_QUANTITIES, "different choices")
    for one in annotations:
        unset = "Undecided" if is_weighted else "Error"
        spans = [error | {"severity": error["severity"].capitalize() or unset} for error in one.errors or ()]
        if is_esa and one.errors is not None:
            untyped = [{name: value for name, value in span.items() if name != "type"} for span in spans]
            yield "esa", one, {"errors": untyped, "score": next(iter(one.scores.values()))}
        else:
            if one.errors is not None:
                yield "mqm", one, {"errors": [span | {"type": span["type"] or "Other"} for span in spans]}
            if one.scores:
                yield "da", one, {"scores": one.scores}
        if one.edit is not None:
            yield "pe", one, {"text": one.edit}
        if one.choices:
            shares = {f"{q}: {option}": 100 * (option in one.choices[q]) for q in one.choices for option in options[q]}
            yield "scores", one, {"scores": shares}


def _choose_scheme(campaign: Bundle) -> None:
    answers = [judged.answer for judgment in campaign.judgments for judged in judgment.judged]
    errors = [error for answer in answers for error in answer.get("errors", ())]
    if campaign.protocol == "esa":
        campaign.preset, campaign.settings = "esa", weights.with_severities("esa", errors)
    elif campaign.protocol == "mqm":
        is_counted = any(error["severity"] == "Error" for error in errors)
        campaign.preset = "error-spans" if is_counted else "mqm-imported"
        campaign.settings = weights.scheme(campaign.preset, errors, list_all=True)
        if is_counted:
            campaign.notes.append("The spans have no severity, so each counts as one error.")
    elif campaign.protocol == "scores":
        campaign.notes.append(
            "The choices are not numbers, so each is reported as the percentage of answers that chose it. "
            "Reports put the highest percentage first, whether or not that choice is a good one."
        )


def single(score: float | None) -> dict[str, float]:
    """The scores of a tool that asks only one question."""
    return {} if score is None else {ONLY: score}


class Numbering:
    """Segments for a file without ids. The same input is the same segment, unless a model has another output there."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._by_input: dict[object, list[Segment]] = defaultdict(list)
        self._by_outputs: dict[object, Segment] = {}
        bundle.has_ids = False

    def segment(self, part: Part, given: object, outputs: Mapping[str, str]) -> Segment:
        texts = {model: comparable(text) for model, text in outputs.items()}
        if (key := (part, given, *sorted(texts.items()))) not in self._by_outputs:
            same = self._by_input[part, given]
            fitting = (s for s in same[-100:] if all(s.outputs.get(m) in (None, outputs[m]) for m in outputs))
            if (segment := next(fitting, None)) is None:
                same.append(segment := self._bundle.segment(str(len(self._bundle.segments) + 1), part))
            for model, text in outputs.items():
                segment.add_output(model, text)
            self._by_outputs[key] = segment
        return self._by_outputs[key]


def add_attributes(bundle: Bundle, found: Iterable[tuple[Segment, Mapping[str, Cell]]]) -> None:
    """A field that has one short value for each segment is kept as an attribute. The others are listed."""
    values: dict[str, dict[Segment, str]] = defaultdict(dict)
    unfit: dict[str, None] = {}
    for segment, fields in found:
        for name, value in fields.items():
            cell = trimmed(value) if isinstance(value, str) else as_cell(value)
            is_short = isinstance(cell, str) and len(cell) <= 100
            if cell and (not is_short or values[name].setdefault(segment, as_text(cell)) != cell):
                unfit[name] = None
    for name in (name for name in values if name not in unfit):
        for segment, cell in values[name].items():
            segment.add_attributes({name: cell})
    bundle.unread += [f"the field '{name}'" for name in unfit]


def left_out(bundle: Bundle, counts: Mapping[str, int]) -> None:
    """Counts by a plural noun phrase."""
    bundle.unread += [f"{what} ({count:,})" for what, count in counts.items() if count]
