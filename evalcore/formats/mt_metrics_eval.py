"""A test set in the layout of Google's mt-metrics-eval, in which the WMT metrics tasks publish their data.

Line n of every file of a language pair is segment n. Higher is better in every score file, so penalties are negated.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import isclose
from statistics import fmean

from evalcore.errors import InvalidInput, listing
from evalcore.formats import archives, limits
from evalcore.formats.bundle import Bundle, Judgment, Score, Segment, as_name, as_text
from evalcore.formats.source import Source
from evalcore.protocols.tables import Judged, is_blank, number

FORMAT = "mt-metrics-eval"
RATERS = "(unnamed raters)"
_SOURCES = re.compile(r"((?:.*/)?)sources/([^/.]+-[^/.]+)\.txt")
_PENALTY = re.compile(r"mqm", re.IGNORECASE)


def _test_sets(file: Source) -> dict[str, list[str]]:
    """The language pairs, by the folder of their test set."""
    found = defaultdict(list)
    for name in file.folder.names if file.folder else ():
        if source := _SOURCES.fullmatch(archives.without_compression(name)):
            found[source[1]].append(source[2])
    return found


def recognises(file: Source) -> bool:
    return bool(_test_sets(file))


def read(file: Source) -> Bundle:
    bundle = Bundle(file, FORMAT)
    root, pairs = _chosen(bundle)
    files = _Files(file, root)
    directions: dict[str, bool] = {}
    for done, pair in enumerate(pairs):
        file.progress(done / len(pairs), f"Reading {pair}")
        segments = _read_texts(bundle, files, pair)
        directions |= _read_human_scores(bundle, files, pair, segments)
        _read_metric_scores(bundle, files, pair, segments)
    if directions:
        # MQM is the metrics tasks' gold standard, so it is the measure that reports start with.
        quantities = [{"name": name, "higher_is_better": higher} for name, higher in directions.items()]
        quantities.sort(key=lambda quantity: quantity["name"] != "mqm")
        bundle.protocol, bundle.preset, bundle.settings = "scores", "scores", {"quantities": quantities}
        bundle.notes.append(f"The human scores name no raters, so they all stand under one evaluator, {RATERS}.")
    if penalties := [name for name, higher in directions.items() if not higher]:
        bundle.notes.append(
            f"The files store {listing(penalties)} negated. It is shown as a penalty, so lower is better."
        )
    if unread := [name for name in files.unread if any(pair in name for pair in pairs)]:
        bundle.unread.append(f"{len(unread):,} files that hold no texts or segment scores ({listing(unread, 3)})")
    return bundle


def _chosen(bundle: Bundle) -> tuple[str, list[str]]:
    """One test set, and all its language pairs unless the user names one."""
    reading, test_sets = bundle.file.reading, _test_sets(bundle.file)
    if not test_sets:
        raise InvalidInput("An mt-metrics-eval test set is a folder or archive with files such as sources/en-de.txt.")
    names = {root.rstrip("/").rpartition("/")[2]: root for root in test_sets}
    bundle.file.sheets = list(names) if len(test_sets) > 1 else []
    if len(test_sets) > 1 and reading.sheet not in names:
        raise InvalidInput(f"It holds several test sets: {listing(names)}. Choose one (--sheet NAME).")
    root = names[str(reading.sheet)] if len(test_sets) > 1 else next(iter(test_sets))
    pairs = [pair for pair in test_sets[root] if reading.language in (None, bundle.part(pair).language)]
    if not pairs:
        raise InvalidInput(f"It has no language pair {reading.language}, only {listing(test_sets[root], 40)}.")
    if others := [pair for pair in test_sets[root] if pair not in pairs]:
        bundle.unread.append(f"the other language pairs ({listing(others)})")
    return root, pairs


class _Files:
    """A test set's files, of which those that were never asked for are listed to the user."""

    def __init__(self, file: Source, root: str) -> None:
        self._file = file
        names = (name for name in (file.folder.names if file.folder else ()) if name.startswith(root))
        self.unread = {archives.without_compression(name.removeprefix(root)): name for name in names}

    def take(self, start: str, end: str) -> Iterator[tuple[str, Source]]:
        """Each file whose path has this start and end, with the name that stands between them."""
        pattern = re.compile(f"{re.escape(start)}([^/]*){re.escape(end)}")
        for found in filter(None, map(pattern.fullmatch, list(self.unread))):
            yield found[1], self._file.member(self.unread.pop(found[0]))


def _read_texts(bundle: Bundle, files: _Files, pair: str) -> list[Segment]:
    part = bundle.part(pair)
    segments: list[Segment] = []
    for _, file in files.take(f"sources/{pair}.txt", ""):
        with file.blamed():
            last = max((row for row, line in enumerate(file.lines, 1) if line.strip()), default=0)
            for line in file.walk(list(enumerate(file.lines[:last], 1))):
                segments.append(bundle.segment(str(file.row), part))
                segments[-1].describe(source=line)
    for _, file in files.take(f"documents/{pair}.docs", ""):
        with file.blamed():
            for segment, line in _beside(segments, file):
                if len(cells := line.split(None, 1)) != 2 or "\t" in cells[1].strip() or line.startswith('"'):
                    raise InvalidInput("Each line needs just a domain and then a document's name, without quotes.")
                segment.describe(document=cells[1].strip())
                segment.add_attributes({"domain": cells[0]})
            _check_order({(segment.attributes["domain"], segment.document) for segment in segments})
    for _, file in files.take(f"references/{pair}.", ".txt"):
        with file.blamed():
            for segment, line in _beside(segments, file):
                segment.references += [as_text(line)] if line.strip() else []
    for model, file in files.take(f"system-outputs/{pair}/", ".txt"):
        with file.blamed():
            for segment, line in _beside(segments, file):
                segment.add_output(as_name(model, "system"), line)
    return segments


def _check_order(pairs: set[tuple[str, str | None]]) -> None:
    """A domain has many documents, and never the other way round. Swapped, they would change every interval."""
    if len({domain for domain, _ in pairs}) == len(pairs) > len({document for _, document in pairs}):
        raise InvalidInput(
            "Its columns seem to be swapped, as it names more domains than documents. "
            "Put the domain first on each line, and then the document's name."
        )


def _beside(segments: list[Segment], file: Source) -> Iterator[tuple[Segment, str]]:
    lines = file.lines
    if len(lines) < len(segments) or any(map(str.strip, lines[len(segments) :])):
        raise InvalidInput(f"It has {len(lines):,} lines, but the sources have {len(segments):,}.")
    return file.walk(list(enumerate(zip(segments, lines, strict=False), 1)))


def _blocks(file: Source, length: int) -> dict[str, list[float | None]]:
    """Each system's scores, in the order of the segments."""
    blocks = defaultdict(list)
    for line in file.walk([(row, line) for row, line in enumerate(file.lines, 1) if line.strip()]):
        if len(cells := line.rsplit(None, 1)) != 2:
            raise InvalidInput("Each line needs a system's name and then its score.")
        blocks[cells[0].strip()].append(None if is_blank(cells[1]) else number(cells[1], "score"))
    for model, scores in blocks.items():
        if len(scores) != length:
            raise InvalidInput(f"It has {len(scores):,} scores for '{model}', where {length:,} are needed.")
    return {as_name(model, "system"): scores for model, scores in blocks.items()}


def _read_human_scores(bundle: Bundle, files: _Files, pair: str, segments: list[Segment]) -> dict[str, bool]:
    """Returns whether higher is better, for each kind of score that it found."""
    directions = {}
    answers: dict[tuple[Segment, str], dict[str, float]] = defaultdict(dict)
    for name, file in files.take(f"human-scores/{pair}.", ".seg.score"):
        with file.blamed():
            blocks = _blocks(file, len(segments))
        rated = {model: [s for s in scores if s is not None] for model, scores in blocks.items()}
        if not any(rated.values()):
            bundle.unread.append(f"{file.name}, which rates no segment")
            continue
        is_penalty = bool(_PENALTY.search(name)) and all(score <= 0 for scores in rated.values() for score in scores)
        directions[name] = not is_penalty
        for model, scores in blocks.items():
            for segment, score in zip(segments, scores, strict=True):
                if score is not None:
                    answers[segment, model][name] = abs(score) if is_penalty else score
        for _, published in files.take(f"human-scores/{pair}.{name}.sys.score", ""):
            bundle.notes.append(_compared(published, rated))
    for (segment, model), given in answers.items():
        judged = Judged(model, None, {"scores": given})
        bundle.judge(Judgment(None, segment.part, segment, RATERS, [judged]))
    return directions


def _compared(file: Source, rated: dict[str, list[float]]) -> str:
    """Reports work the system scores out again, so the user should know whether they will be the published ones."""
    with file.blamed():
        published = {model: score for model, (score,) in _blocks(file, 1).items() if score is not None}
    means = {model: fmean(scores) for model, scores in rated.items() if scores}
    if differing := [m for m in published if m not in means or not isclose(means[m], published[m], abs_tol=1e-4)]:
        return (
            f"The system scores in {file.name} are not the means of the segment scores for {listing(differing, 3)}. "
            "Reports show the means."
        )
    return f"The means of the segment scores equal all {len(published)} system scores in {file.name}."


def _read_metric_scores(bundle: Bundle, files: _Files, pair: str, segments: list[Segment]) -> None:
    for metric, file in files.take(f"metric-scores/{pair}/", ".seg.score"):
        with file.blamed():
            metric, blocks = as_name(metric, "metric"), _blocks(file, len(segments))
        bundle.scores += (
            Score(row, segment.part, segment.name, model, metric, value, higher_is_better=True)
            for model, values in blocks.items()
            for row, (segment, value) in enumerate(zip(segments, values, strict=True), 1)
        )
        if len(bundle.scores) > limits.ROWS:
            raise InvalidInput(
                f"It has more than {limits.ROWS:,} metric scores. Import one language pair at a time (--language)."
            )
