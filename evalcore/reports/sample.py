"""The judgments behind a report, in memory. A measure is a plain ratio here, which every result then uses."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalcore.protocols.base import Measure
from evalcore.reports.scope import Scope
from evalcore.stats import units
from evalcore.stats.sums import Floats, Integers, combine, distinct, examples, tally

T = TypeVar("T")


class Units(NamedTuple):
    """What is resampled. All three are given for each judgment."""

    code: Integers
    by_document: NDArray[np.bool_]
    documents: Integers  # how many its part of the data has


@dataclass(frozen=True)
class Sample:
    """Any set of judgments scores `sum(weight * numerator) / sum(weight * denominator)`.

    `judgments` has a row a judgment, indexed by its id: a categorical column for each key, `place` (a number for the
    segment), `document_place` (one for its document, or -1), `planned_documents` (in its dataset), `numerator`,
    `denominator`, `seconds` and `origin`. A shared text's judgment has a row for each model, all with one `answer`.
    `carried` marks what took no work in its round: judgments carried over, and ties between equal texts.
    `plan_weight`, where it is there, restores the planned mix of segments in comparisons.
    `errors` has `answer_id`, `error_type`, `severity` and each error's share of that judgment's `numerator`.
    """

    scope: Scope
    measure: Measure
    judgments: pd.DataFrame
    complete: bool  # whether all planned work is done. If not, someone may be looking again and again
    errors: pd.DataFrame | None = None
    unvaried: Sequence[str] = ()  # evaluators who are left out because they have no z-scores
    lost: int = 0  # unchanged segments of a finished round whose carried judgments have all been excluded
    group: dict[str, Any] = field(default_factory=dict)  # which part of a `split` this is
    _known: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Scores, tests and notes ask for the same arrays, and none may change them."""
        if key not in self._known:
            self._known[key] = compute()
        found: T = self._known[key]
        return found

    def codes(self, key: str) -> Integers:
        def read() -> Integers:
            column = self.judgments[key].array
            return np.asarray(column.codes if isinstance(column, pd.Categorical) else column, dtype=np.int64)

        return self._once(key, read)

    def cells(self, keys: Sequence[str]) -> Integers:
        """A code from 0 for each combination of these keys' values."""
        if not keys:
            return np.zeros(len(self.judgments), np.int64)
        *outer, last = keys
        return self._once((*keys,), lambda: combine(*([self.cells(outer)] if outer else []), self.codes(last)))

    def values(self, column: str) -> Floats:
        return self.judgments[column].to_numpy(np.float64)

    @property
    def carried(self) -> NDArray[np.bool_]:
        if "carried" not in self.judgments:
            return np.zeros(len(self.judgments), bool)
        return self.judgments["carried"].to_numpy(bool)

    def shared_answers(self) -> Integers | None:
        """A code for each act of judging, which the rows of a shared text have in common. None if nothing is shared."""

        def find() -> Integers | None:
            # Unless a text is shared, the rows come in the order of their answers.
            if "answer" not in self.judgments or ((ids := self.codes("answer"))[1:] > ids[:-1]).all():
                return None
            codes = np.unique(ids, return_inverse=True)[1]
            return None if codes.max() + 1 == len(codes) else codes

        return self._once("shared answers", find)

    @property
    def is_steered(self) -> bool:
        """Whether the results so far decide how much is judged, so that even a score's interval must allow for it."""
        adaptive = (one.protocol.settings.is_adaptive or one.round_status == "adaptive" for one in self.scope.campaigns)
        return not self.complete and any(adaptive)

    @property
    def is_relative(self) -> bool:
        """Whether a score says only how a model stands among those of its own round."""
        protocol = self.scope.protocol
        return self.measure.standardised or not (protocol.rates_outputs_singly or protocol.once_per_segment)

    def meetings(self) -> Integers:
        """A code for each segment. For relative scores, one that rounds of different models share has one for each."""
        if len(self.scope.campaigns) == 1 or not self.is_relative:
            return self.cells(["place"])
        campaign, model = self.cells(["campaign"]), self.cells(["model"])
        present = tally((campaign, model), None, (campaign.max() + 1, model.max() + 1)) > 0
        return combine(self.codes("place"), np.unique(present, axis=0, return_inverse=True)[1][campaign])

    def weights(self, by: Sequence[str] = ()) -> Floats:
        """What averages the judgments that an output has within a cell of these keys."""
        if not self.measure.average_evaluators:
            return np.ones(len(self.judgments))
        within = {"model", *self.scope.text_keys(by)} - {"campaign"}  # which divide no output's judgments
        keys = ("place", "model", *(key for key in by if key not in within))
        output = self.cells(keys)
        return self._once(("weights", keys), lambda: (1 / np.bincount(output))[output])

    def units(self, by: Sequence[str] = ()) -> Units:
        """Chosen for each language, dataset or the like among `by`, as if it were viewed alone."""
        keys = self.scope.text_keys(by)
        return self._once(("units", (*keys,)), lambda: self._units(keys))

    def _units(self, keys: Sequence[str]) -> Units:
        part, document = self.cells(keys), self.codes("document_place")
        parts, named = part.max(initial=-1) + 1, document >= 0
        documents = distinct(part[named], document[named], parts)
        if not self.complete and not {*keys, *self.scope.where} & {"document", "segment"}:
            # The plan decides, or the first few documents of a round would be tested by the segment.
            rows = examples(combine(part, self.codes("dataset")))
            planned = np.bincount(part[rows], self.codes("planned_documents")[rows], parts)
            documents = np.maximum(documents, planned.astype(np.int64))
        by_document = units.by_document(self.scope.protocol.settings.resample, documents)[part]
        return Units(np.where(by_document & named, document, self.codes("place")), by_document, documents[part])

    def apart(self, by: Sequence[str] = ()) -> list[str]:
        """`by`, and the language too where z-scores would otherwise be pooled across languages."""
        mixed = self.measure.standardised and "language" not in by and self.judgments["language"].nunique() > 1
        return [*by, "language"] if mixed else list(by)

    def largest(self, key: str, count: int, by: Sequence[str]) -> "Sample":
        """The values of `key` with the most judgments. A breakdown `by` resamples the same units as it would here."""
        sizes = np.bincount(codes := self.codes(key))
        rows = np.flatnonzero(np.isin(codes, np.argsort(-sizes, kind="stable")[:count], kind="table"))
        judgments = self.judgments.iloc[rows]
        errors = None if self.errors is None else self.errors[self.errors["answer_id"].isin(judgments.index)]
        part, units = replace(self, judgments=judgments, errors=errors), self.units(by)
        part._known["units", (*self.scope.text_keys(by),)] = Units._make(column[rows] for column in units)
        return part

    def split(self, keys: Sequence[str]) -> Iterator["Sample"]:
        """The parts that have judgments."""
        if not keys:
            yield from [replace(self, group={}) if self.group else self] * bool(len(self.judgments))
            return
        for values, judgments in self.judgments.groupby(list(keys), observed=True) if len(self.judgments) else ():
            yield replace(self, judgments=judgments, group=dict(zip(keys, values, strict=True)))
