"""Files that follow the segments: a text a line, as sources, references, outputs or post-edits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, keyed, tagged
from evalcore.formats.bundle import Bundle, Judgment, Segment, as_name, as_text
from evalcore.formats.source import Source
from evalcore.protocols.tables import Judged


def numbered(file: Source) -> Bundle:
    """As many segments as the file has lines, still without texts."""
    bundle = Bundle(file, "lines")
    if not file.lines:
        raise InvalidInput("The file is empty.")
    for _ in file.walk(list(enumerate(file.lines, 1))):
        bundle.segment(str(file.row))
    return bundle


def read_sources(file: Source) -> Bundle:
    if tagged.recognises(file):
        return tagged.read_sources(file)
    if any(columns.known(file.head.partition("\n")[0].split(separator)) > 1 for separator in "\t,;"):
        raise InvalidInput("It is a table with a header, and not a source on each line. Import it as a table.")
    bundle = numbered(file)
    bundle.has_ids = False
    for segment, line in _beside(bundle, file):
        segment.describe(source=line)
    return bundle


def without_sources(file: Source) -> Bundle:
    """The segments of a file of references, still without texts."""
    if not tagged.recognises(file):
        return numbered(file)
    bundle = tagged.read_sources(file)
    for segment in bundle.segments.values():
        segment.source = None
    return bundle


def read_post_edits(file: Source, source: Source | None, models: Mapping[str, Source], evaluator: str) -> Bundle:
    if len(models) != 1:
        raise InvalidInput("A file of post-edits goes with the outputs of exactly one model.")
    bundle = numbered(file)
    bundle.protocol = "pe"
    if source:
        bundle.has_ids = False
        with source.blamed():
            for segment, line in _beside(bundle, source):
                segment.describe(source=line)
    _attach(bundle, [], models)
    for segment, line in _beside(bundle, file):
        judged = [Judged(model, output, {"text": as_text(line)}) for model, output in segment.outputs.items()]
        if line.strip():
            bundle.judge(Judgment(file.row, segment.part, segment, evaluator, judged))
    if blank := [number for number, line in enumerate(file.lines[: _filled(file.lines)], 1) if not line.strip()]:
        bundle.notes.append(f"Lines left out, as they hold no post-edit ({len(blank):,}): {listing(blank, 5)}.")
    _drop_blank_end(bundle)
    return bundle


def attach(bundle: Bundle, references: Sequence[Source], models: Mapping[str, Source]) -> None:
    _attach(bundle, references, models)
    if _is_of_lines(bundle):
        _drop_blank_end(bundle)
        _drop_headings(bundle)


def _attach(bundle: Bundle, references: Sequence[Source], models: Mapping[str, Source]) -> None:
    for file in references:
        with file.blamed():
            if tagged.recognises(file):
                tagged.add_references(bundle.segments.values(), file)
                continue
            for segment, text in _texts(bundle, file, "reference"):
                segment.references += [as_text(text)] if text.strip() else []
    for name, file in models.items():
        with file.blamed():
            model = as_name(name, "model's name")
            if tagged.recognises(file):
                tagged.add_outputs(bundle.segments.values(), file, model)
                continue
            for segment, text in _texts(bundle, file, "output"):
                segment.add_output(model, text)
    for file in (*references, *models.values()):
        bundle.notes += [note for note in file.notes if note not in bundle.notes]


def _texts(bundle: Bundle, file: Source, what: str) -> Iterable[tuple[Segment, str]]:
    is_table = keyed.is_table(file, what, len(bundle.segments))
    return keyed.texts(file, what, bundle) if is_table else _beside(bundle, file)


def _is_of_lines(bundle: Bundle) -> bool:
    """Whether the segments are the lines of the bundle's file, and not those of a table or a stored dataset."""
    return bundle.format == "lines" and bundle.title == bundle.file.name


def _filled(lines: Sequence[str]) -> int:
    """How many lines there are without the empty ones at the end, which editors add and drop unseen."""
    return next((count for count in range(len(lines), 0, -1) if lines[count - 1].strip()), 0)


def _beside(bundle: Bundle, file: Source) -> Iterator[tuple[Segment, str]]:
    lines, count = file.lines, len(bundle.segments)
    needed = _filled(bundle.file.lines) if _is_of_lines(bundle) else count
    if _filled(lines) == count + 1 and _is_heading(lines[0]):
        file.notes.append(f"The first line of {file.name}, '{lines[0].strip()}', was taken as a heading.")
        lines = lines[1:]
    elif lines and _is_heading(lines[0]) and len((next(iter(bundle.segments.values())).source or "").split()) > 3:
        raise InvalidInput(f"Its first line, '{lines[0].strip()}', is a heading, so the texts under it are too few.")
    if len(lines) < needed or _filled(lines) > count:
        unit = "lines" if _is_of_lines(bundle) else "segments"
        raise InvalidInput(
            f"It has {len(lines)} lines, but {bundle.title} has {count} {unit}. "
            "Each file needs one line for each segment, an empty one where there is no text."
        )
    padded = [*lines[:count], *[""] * (count - len(lines))]
    return file.walk(list(enumerate(zip(bundle.segments.values(), padded, strict=True), 1)))


def _drop_blank_end(bundle: Bundle) -> None:
    for key, segment in reversed(list(bundle.segments.items())[_filled(bundle.file.lines) :]):
        if segment.references or any(text and text.strip() for text in (segment.source, *segment.outputs.values())):
            break
        del bundle.segments[key]


def _is_heading(line: str) -> bool:
    return columns.usual_role(line[:60]) in ("reference", "output") or columns.bare_key(line[:60]) in columns.VAGUE


def _drop_headings(bundle: Bundle) -> None:
    """Columns that were copied from a sheet into files each begin with their heading."""
    if len(bundle.segments) < 2:
        return
    first, *rest = bundle.segments.values()
    if columns.usual_role((first.source or "")[:60]) != "source":
        return
    others = [*first.references, *(text or "" for model, text in first.outputs.items() if text != model)]
    if (first.references or first.outputs) and all(map(_is_heading, others)):
        bundle.notes.append(f"The first line of each file was taken as a heading, such as '{first.source}'.")
        for number, segment in enumerate(rest, 1):
            segment.name = str(number)
        bundle.segments = {(segment.part, segment.name): segment for segment in rest}
