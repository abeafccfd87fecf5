"""Each metric's additive counts for a slice of the outputs. Every score, interval and test is made from these."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from evalcore import languages
from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.metrics import computing, imported, scorers
from evalcore.metrics.computing import HALVES, WHOLE
from evalcore.metrics.scorers import LABELS, Metric, Scorer
from evalcore.stats import units
from evalcore.stats.sums import Floats, Integers, combine, examples
from evalcore.store.cache import lasting
from evalcore.store.database import Store
from evalcore.store.operation import Progress
from evalcore.store.session import Session

Where = Mapping[str, str | Sequence[str]]

_FILTERS = {"document": "s.document", "segment": "s.name", "model": "o.model"}
_REFERENCES_FROM_MODELS = """(SELECT list(r.text ORDER BY r.model) FROM model_outputs r
                              WHERE r.segment_id = s.id AND r.model IN $reference_models)"""
# Texts are scored in NFC, with one exception that keeps WMT's published scores: an output whose only departure from it
# is a further mark after an accented letter, as some Livonian systems wrote ǟ, against references that are in NFC.
_WITHOUT_SUCH_MARKS = r"regexp_replace(typed, '[À-ɏ]\pM', '', 'g')"
_COMPOSED = f"""CASE WHEN typed = normal OR refs <> given OR normal IN refs THEN normal
                     WHEN {_WITHOUT_SUCH_MARKS} = nfc_normalize({_WITHOUT_SUCH_MARKS}) THEN typed ELSE normal END"""
# TER's time grows with the square of a text's length. This sum of squared characters takes a few seconds.
_MOST_TER_UNASKED = 2 * 10**8
_TOKENISED = 100  # outputs that end in a space and a full stop, at which sacreBLEU warns


@dataclass(frozen=True)
class Slice:
    """Outputs in one language, and how to score them."""

    datasets: list[int]
    language: str
    campaign_id: int | None = None
    where: Where = field(default_factory=dict)
    reference_models: Sequence[str] = ()
    lowercase: bool = False

    def outputs(self) -> tuple[str, dict[str, Any]]:
        """A query for each output's ids, text, refs and texts (their hash), and its parameters."""
        if unknown := self.where.keys() - _FILTERS.keys():
            raise InvalidInput(f"Metrics can be narrowed by {listing(_FILTERS)}, but not by {listing(unknown)}.")
        values: dict[str, Any] = {key: [v] if isinstance(v, str) else list(v) for key, v in self.where.items()}
        tests = [f"{_FILTERS[key]} IN ${key}::VARCHAR[]" for key in values] + ["s.dataset_id IN $datasets"]
        if self.campaign_id is not None:
            values["campaign"] = self.campaign_id
            tests.append(
                """(s.id, o.model) IN (SELECT segment_id, model FROM items
                                       WHERE campaign_id = $campaign AND purpose = 'test')"""
            )
        if self.reference_models:
            values["reference_models"] = list(self.reference_models)
            tests.append("o.model NOT IN $reference_models")
        given = _REFERENCES_FROM_MODELS if self.reference_models else "s.refs"
        query = rf"""SELECT *, md5_number(to_json([text] || refs)) AS texts, text <> typed OR refs <> given AS composed
                     FROM (SELECT *, {_COMPOSED} AS text
                           FROM (SELECT *, [nfc_normalize(r) FOR r IN given] AS refs, nfc_normalize(typed) AS normal
                                 FROM (SELECT s.id AS segment_id, s.dataset_id, s.document, o.model, o.text AS typed,
                                              list_filter({given}, lambda r: regexp_matches(r, '[^\s\pZ]')) AS given
                                       FROM segments s JOIN model_outputs o ON o.segment_id = s.id
                                       WHERE {" AND ".join(tests)})))"""
        return query, values | {"datasets": self.datasets}


class Remarks(NamedTuple):
    """How one model's texts differ from what sacreBLEU expects."""

    composed: int  # outputs in which the text or a reference was brought to NFC
    half_composed: int  # those that were left as they stand
    skipped: int  # those without a reference
    tokenised: bool


@dataclass(frozen=True)
class Counts:
    metric: Metric
    segments: NDArray[np.int64]  # ids, ascending
    datasets: NDArray[np.int64]  # of each segment
    documents: NDArray[np.int64]  # a number for each segment's, or -1
    references: NDArray[np.int64]  # how many each segment has
    models: list[str]
    sums: Floats  # (segments, models, k), with zeros where a model has no output
    remarks: Mapping[str, Remarks] = field(default_factory=dict)  # by model

    @cached_property
    def unit(self) -> Integers:
        """What each segment is resampled with."""
        return units.resampled("auto", self.segments, self.documents)

    @property
    def by_document(self) -> bool:
        return bool(self.unit.max() + 1 < len(self.unit))

    @property
    def strata(self) -> Integers:
        return self.datasets[examples(self.unit)]

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        return np.asarray(self.sums.any(axis=2))

    def only(self, outputs: NDArray[np.bool_]) -> "Counts":
        """These outputs alone, without the segments and models that have none of them."""
        rows, columns = outputs.any(axis=1), outputs.any(axis=0)
        sums = (self.sums * outputs[..., None])[np.ix_(rows, columns)]
        models = list(compress(self.models, np.ravel(columns)))
        by_segment = (column[rows] for column in (self.segments, self.datasets, self.documents, self.references))
        segments, datasets, documents, references = by_segment
        return Counts(self.metric, segments, datasets, documents, references, models, sums, self.remarks)


def load(
    store: Store, part: Slice, names: Sequence[str] | None, progress: Progress | None
) -> tuple[list[Counts], list[str]]:
    """The counts of the named metrics, or of all that fit; and a sentence on each thing that was left out.

    With no `progress` to report to, nothing is computed: a metric that is not stored whole is left out.
    """
    with _surveyed(store, part) as db:
        metrics, notes = _choose(db, part, names)
        remarks = _remarks(db) if any(isinstance(metric, Scorer) for metric in metrics) else {}
    notes += _said(remarks)
    while True:  # again after computing, and once more if an output changed meanwhile
        with _surveyed(store, part) as db:
            tables = [_read(db, metric) for metric in metrics]
        lacking = [
            metric
            for metric, table in zip(metrics, tables, strict=True)
            if isinstance(metric, Scorer) and table["counts"].null_count
        ]
        if not lacking or progress is None:
            whole = ((m, table) for m, table in zip(metrics, tables, strict=True) if len(table) and m not in lacking)
            return [_arrange(metric, table, remarks) for metric, table in whole], notes
        with computing.turn((store.path, *part.datasets, *(scorer.key for scorer in lacking)), progress):
            with _surveyed(store, part) as db:
                missing = _missing(db, part, lacking)
            computing.compute(store, missing, progress)


def prune(db: Session) -> None:
    """Drop the counts of texts that no output has any longer."""
    if db.value("SELECT 1 FROM metric_counts LIMIT 1"):
        query, values = Slice(db.column("SELECT id FROM datasets") or [0], "").outputs()
        db.run(f"DELETE FROM metric_counts WHERE texts NOT IN (SELECT texts FROM ({query}))", **values)


@contextmanager
def _surveyed(store: Store, part: Slice) -> Iterator[Session]:
    """A session in which the table `surveyed` describes each output of the slice."""
    outputs = _survey(store, *part.outputs())
    with store.read() as db:
        db.cursor.register("surveyed", outputs)
        yield db


@lasting
def _survey(store: Store, query: str, values: dict[str, Any]) -> pa.Table:
    """All that is needed of the texts once they are counted. Normalising and hashing them is the slow part."""
    with store.read() as db:
        return db.cursor.sql(
            f"""SELECT segment_id, dataset_id, document, model, {HALVES}, coalesce(len(refs), 0) AS refs,
                       text IS NOT NULL AS has_text, list_max([length(t) FOR t IN [text] || refs]) AS longest,
                       length(text) * length(refs[1]) AS work, composed, text <> normal AS half_composed,
                       ends_with(text, ' .') AS tokenised
                FROM ({query})""",
            params=values,
        ).to_arrow_table()


def _choose(db: Session, part: Slice, names: Sequence[str] | None) -> tuple[list[Metric], list[str]]:
    [(outputs, scorable, longest, work)] = db.rows(
        "SELECT count(*), count(*) FILTER (has_text AND refs > 0), max(longest), sum(work) FROM surveyed"
    )
    sample = []
    if languages.target(part.language) == languages.UNKNOWN:
        query, values = part.outputs()
        sample = db.column(f"SELECT refs[1] FROM ({query}) WHERE refs <> [] ORDER BY segment_id LIMIT 200", **values)
    script, outside = scorers.script_of(part.language, sample), imported.load(db, part.datasets)
    wanted = list(dict.fromkeys(name.lower() for name in names or [*LABELS, *outside]))
    if unknown := [name for name in wanted if name not in LABELS and name not in imported.load(db)]:
        raise NotFound(f"There is no metric '{unknown[0]}'. Choose from: {listing([*LABELS, *outside])}.")
    metrics, notes = [], []
    for name in wanted:
        if reason := scorers.unfit(name, script, longest or 0):
            notes.append(reason)
        elif name == "ter" and not names and (work or 0) > _MOST_TER_UNASKED:
            notes.append("TER can take long on so much text, so it is computed only if you ask for it by name.")
        elif name in outside:
            metrics.append(outside[name])
        elif name in LABELS and scorable:
            metrics.append(scorers.scorer(name, script, part.lowercase))
    if not outputs:
        notes.append("No output matches this selection.")
    elif not scorable and LABELS.keys() & wanted:
        notes.append(
            "BLEU, chrF and TER need the outputs' texts and references. Import them, or name a model whose outputs "
            "are the references."
        )
    elif scorable < outputs and LABELS.keys() & wanted:
        notes.append(
            f"{outputs - scorable:,} of {outputs:,} outputs lack a reference or a text, and have no BLEU, chrF or TER."
        )
    return metrics, notes


def _remarks(db: Session) -> dict[str, Remarks]:
    rows = db.rows(
        f"""SELECT model, count(*) FILTER (composed AND refs > 0), count(*) FILTER (half_composed),
                   count(*) FILTER (has_text AND refs = 0),
                   count(*) FILTER (tokenised) >= least({_TOKENISED}, greatest(5, count(*) FILTER (has_text) / 2))
            FROM surveyed GROUP BY model ORDER BY model"""
    )
    return {model: Remarks(*figures) for model, *figures in rows}


def _said(remarks: Mapping[str, Remarks]) -> list[str]:
    sentences = {
        "composed": "Accents were brought to one Unicode normalisation (NFC) before scoring: {}.",
        "half_composed": "A few letters carry a separate second accent, and are scored as they stand, as at WMT: {}.",
        "tokenised": "sacreBLEU warns that these outputs look tokenised, as many end in a space and a full stop: {}. "
        "Detokenise them, or their scores may be too low.",
    }
    found = {kind: [model for model, own in remarks.items() if getattr(own, kind)] for kind in sentences}
    return [sentences[kind].format(listing(models)) for kind, models in found.items() if models]


def _read(db: Session, metric: Metric) -> pa.Table:
    if isinstance(metric, Scorer):
        rows = f"""SELECT segment_id, dataset_id, document, model, refs, counts FROM surveyed
                   LEFT JOIN (FROM metric_counts WHERE scorer = ?) ON texts = {WHOLE} WHERE has_text AND refs > 0"""
    else:
        rows = f"""SELECT segment_id, dataset_id, document, model, 0 AS refs, [score, 1] AS counts FROM surveyed
                   JOIN (FROM outside_scores WHERE lower({imported.LABEL}) = ?) USING (segment_id, model)"""
    return db.cursor.sql(rows, params=[metric.key if isinstance(metric, Scorer) else metric.name]).to_arrow_table()


def _missing(db: Session, part: Slice, lacking: Sequence[Scorer]) -> dict[str, pa.Table]:
    """By scorer, the texts that it has not counted: each once, with a segment's together."""
    query, values = part.outputs()
    query = f"""SELECT segment_id, {HALVES}, json_object('text', text, 'refs', refs)::VARCHAR AS output
                FROM ({query}) WHERE text IS NOT NULL AND refs <> []"""
    outputs, missing = db.cursor.sql(query, params=values).to_arrow_table().sort_by("segment_id"), {}
    db.cursor.register("hashes", outputs.select(["high", "low"]).append_column("place", [np.arange(len(outputs))]))
    query = f"""SELECT min(place) AS place FROM hashes
                ANTI JOIN (FROM metric_counts WHERE scorer = ?) ON texts = {WHOLE} GROUP BY high, low ORDER BY 1"""
    for scorer in lacking:
        missing[scorer.key] = outputs.take(db.cursor.sql(query, params=[scorer.key]).to_arrow_table()["place"])
    return missing


def _arrange(metric: Metric, table: pa.Table, remarks: Mapping[str, Remarks]) -> Counts:
    segments, firsts, rows = np.unique(table["segment_id"].to_numpy(), return_index=True, return_inverse=True)
    columns, models = pd.factorize(table["model"].to_pandas(), sort=True)
    counts = table["counts"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    sums = np.zeros((len(segments), len(models), counts.shape[1]))
    sums[rows, columns] = counts
    datasets, references = (table[column].to_numpy()[firsts] for column in ("dataset_id", "refs"))
    named = pd.factorize(table["document"].take(firsts).to_pandas())[0]
    documents = np.where(named < 0, -1, combine(combine(datasets), named + 1))
    own = remarks if isinstance(metric, Scorer) else {}
    return Counts(metric, segments, datasets, documents, references, list(models), sums, own)
