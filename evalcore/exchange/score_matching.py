"""Finds the output that each of an outside metric's scores is for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from evalcore.errors import InvalidInput, listing
from evalcore.exchange import merging
from evalcore.exchange.staging import Staging
from evalcore.formats.bundle import Bundle, Part, Score, Segment, comparable, excerpt
from evalcore.formats.matching import within_document
from evalcore.metrics import imported
from evalcore.store.session import Session
from evalcore.text import fold

Output = tuple[Segment, str]  # with its model


class Outputs:
    """The outputs of one dataset, by each of the ways in which a file may point at them."""

    def __init__(self, dataset: merging.Dataset, segments: Mapping[str, Segment]) -> None:
        self.dataset = dataset
        self.in_order = list(segments.values())
        self.by_name = segments
        self._by_text: dict[str, list[Output]] | None = None

    def with_text(self, text: str) -> list[Output]:
        if self._by_text is None:
            self._by_text = defaultdict(list)
            for segment in self.in_order:
                for model, output in segment.outputs.items():
                    if output is not None:
                        self._by_text[comparable(output)].append((segment, model))
        return self._by_text.get(comparable(text), [])

    def check(self, scores: Sequence[Score]) -> None:
        """Refuses scores that would all be shifted against the segments."""
        merging.check_numbering({score.segment for score in scores}, self.by_name, self.dataset)
        placed = Counter((score.model, score.metric) for score in scores if isinstance(score.segment, int))
        for (model, _), count in placed.items():
            if count != len(self.in_order):
                raise InvalidInput(
                    f"It has {count} scores for '{model}', but '{self.dataset.name}' has {len(self.in_order)} "
                    "segments. Give one for each, in order, or use a table with a segment column."
                )

    def _named(self, name: str, score: Score) -> Segment | None:
        if not score.document:
            return self.by_name.get(name)
        found = self.by_name.get(within_document(score.document, name)) or self.by_name.get(name)
        return found if found and fold(found.document or score.document) == fold(score.document) else None

    def find(self, score: Score) -> list[Output]:
        if score.segment is None:  # a metric gives equal texts equal scores, so it is for each of them
            return [
                (segment, model)
                for segment, model in self.with_text(score.output)
                if score.model in (None, model)
                and (not score.source or comparable(segment.source or score.source) == comparable(score.source))
            ]
        found = self.in_order[score.segment] if isinstance(score.segment, int) else self._named(score.segment, score)
        if found is None:
            return []
        if score.model is None:
            return [(segment, model) for segment, model in self.with_text(score.output) if segment is found]
        if score.model not in found.outputs:
            return []
        own = found.outputs[score.model]
        if score.output and own and comparable(own) != comparable(score.output) and self.with_text(score.output):
            raise InvalidInput(
                f"This score is for {excerpt(score.output)}, which is not the output of '{score.model}' for segment "
                f"'{found.name}' but another. Check the order of the rows, and the model's name."
            )
        return [(found, score.model)]


def stored_outputs(db: Session, bundle: Bundle, name: str) -> dict[Part, Outputs]:
    parts, existing = {score.part for score in bundle.scores}, merging.family(db, name)
    datasets = {part: found for part in parts if (found := merging.match(part, parts, existing))}
    return {part: Outputs(one, merging.stored_segments(db, one, part)) for part, one in datasets.items()}


def own_outputs(bundle: Bundle, merge: merging.Merge) -> dict[Part, Outputs]:
    """For a file that brings the texts and their scores together."""
    return {
        part: Outputs(dataset, {name: segment for (own, name), segment in bundle.segments.items() if own == part})
        for part, dataset in merge.datasets.items()
    }


def stage(db: Session, bundle: Bundle, outputs: Mapping[Part, Outputs], name: str, staging: Staging) -> None:
    for part, found in outputs.items():
        found.check([score for score in bundle.scores if score.part == part])
    query = """SELECT segment_id, model, metric, score FROM outside_scores
               WHERE segment_id IN (SELECT id FROM segments WHERE list_contains(?::BIGINT[], dataset_id))"""
    rows = db.rows(query, [found.dataset.id for found in outputs.values()])
    known = {(id_, model, fold(metric)): value for id_, model, metric, value in rows}
    given = [(score.row, score) for score in bundle.scores if score.value is not None]
    names, strays = _metric_names(db, bundle), []
    for score in bundle.file.walk(given, "Matching"):
        targets = outputs[score.part].find(score) if score.part in outputs else []
        if not targets:
            strays.append(score)
        metric, folded, higher = names[score.metric, score.higher_is_better]
        for segment, model in targets:
            if (key := (segment.id, model, folded)) not in known:
                known[key] = score.value
                staging.add("outside_scores", segment.id, model, metric, score.value, higher)
            elif not _is_same(known[key], score):
                raise InvalidInput(
                    f"Segment '{segment.name}' of '{model}' already has the {metric} score {known[key]:g}. "
                    "Give this metric another name, or undo the import that brought it."
                )
    if len(strays) == len(given):
        models = {model for found in outputs.values() for segment in found.in_order for model in segment.outputs}
        raise InvalidInput(
            f"None of its scores is for a segment and model of '{name}', whose models are: {listing(sorted(models))}."
        )
    if strays:
        whose = f"that of '{strays[0].model}'" if strays[0].model else "that"
        bundle.notes.append(
            f"Left out: {len(strays):,} scores of outputs that '{name}' lacks, such as {whose} in row {strays[0].row}."
        )


def _is_same(known: float, score: Score) -> bool:
    """A neural metric scores one text slightly differently in two batches, and a file keyed by text has both."""
    return known == score.value or (score.segment is None and abs(known - (score.value or 0)) < 0.01)


def _metric_names(db: Session, bundle: Bundle) -> dict[tuple[str, bool | None], tuple[str, str, bool | None]]:
    """Each metric's stored name, its folded form and its direction. In a project, a name has one direction."""
    directions = {name.removesuffix(" (imported)"): one.higher_is_better for name, one in imported.load(db).items()}
    stated = set(db.column("SELECT DISTINCT lower(metric) FROM outside_scores WHERE higher_is_better IS NOT NULL"))
    names, by_direction = {}, defaultdict(list)
    for metric, told in dict.fromkeys((score.metric, score.higher_is_better) for score in bundle.scores):
        name, higher = metric, told
        if told is None and imported.counts_faults(metric):
            # A count of faults that is below 0 was negated, as mt-metrics-eval does, and must not join the usual one.
            values = [score.value for score in bundle.scores if score.metric == metric and score.value]
            higher = True if values and max(values) < 0 else False if values and metric.lower() in stated else None
        if higher is not None and directions.setdefault(metric.lower(), higher) != higher:
            name = f"{metric} ({'higher' if higher else 'lower'} is better)"
            bundle.notes.append(
                f"The project already has {metric} scores that run the other way, so these are kept apart as '{name}'."
            )
        names[metric, told] = name, fold(name), higher
        is_higher = directions.get(name.lower(), not imported.counts_faults(name)) if higher is None else higher
        by_direction["Higher" if is_higher else "Lower"].append(name)
    bundle.notes += [f"{way} is taken to be better for: {listing(own)}." for way, own in by_direction.items()]
    return names
