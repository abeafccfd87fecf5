"""Files that follow the segments: a text a line, or outputs keyed by their input as E2E's are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Judgment, Segment, as_name, as_text, excerpt
from evalcore.formats.source import Source
from evalcore.protocols.tables import Judged

_KEYED = {role: columns.USUAL[role] for role in ("segment", "source")} | {
    "output": columns.USUAL["output"] + " translation target text"
}


def numbered(file: Source) -> Bundle:
    """As many segments as the file has lines, still without texts."""
    bundle = Bundle(file, "lines")
    if not file.lines:
        raise InvalidInput("The file is empty.")
    for _ in file.walk(list(enumerate(file.lines, 1))):
        bundle.segment(str(file.row))
    return bundle


def read_sources(file: Source) -> Bundle:
    bundle = numbered(file)
    for segment, line in _beside(bundle, file):
        segment.describe(source=line)
    return bundle


def read_post_edits(file: Source, source: Source | None, models: Mapping[str, Source], evaluator: str) -> Bundle:
    if len(models) != 1:
        raise InvalidInput("A file of post-edits goes with the outputs of exactly one model.")
    bundle = numbered(file)
    bundle.protocol = "pe"
    if source:
        with source.blamed():
            for segment, line in _beside(bundle, source):
                segment.describe(source=line)
    attach(bundle, [], models)
    for segment, line in _beside(bundle, file):
        judged = [Judged(model, output, {"text": as_text(line)}) for model, output in segment.outputs.items()]
        if line.strip():
            bundle.judge(Judgment(file.row, segment.part, segment, evaluator, judged))
    if blank := [number for number, line in enumerate(file.lines, 1) if not line.strip()]:
        bundle.notes.append(f"Lines left out, as they hold no post-edit ({len(blank):,}): {listing(blank, 5)}.")
    return bundle


def attach(bundle: Bundle, references: Sequence[Source], models: Mapping[str, Source]) -> None:
    for file in references:
        with file.blamed():
            for segment, line in _beside(bundle, file):
                segment.references += [as_text(line)] if line.strip() else []
    for name, file in models.items():
        with file.blamed():
            model = as_name(name, "model's name")
            for segment, text in _keyed(bundle, file) if _is_keyed(file) else _beside(bundle, file):
                segment.add_output(model, text)
    for file in (*references, *models.values()):
        bundle.notes += [note for note in file.notes if note not in bundle.notes]


def _beside(bundle: Bundle, file: Source) -> Iterator[tuple[Segment, str]]:
    if len(file.lines) != len(bundle.segments):
        unit = "lines" if bundle.format == "lines" and bundle.title == bundle.file.name else "segments"
        blank = " (the last is empty)" * (bool(file.lines) and not file.lines[-1].strip())
        raise InvalidInput(
            f"It has {len(file.lines)} lines{blank}, but {bundle.title} has {len(bundle.segments)} {unit}. "
            "Each file needs one line for each segment, an empty one where there is no text."
        )
    return file.walk(list(enumerate(zip(bundle.segments.values(), file.lines, strict=True), 1)))


def _is_keyed(file: Source) -> bool:
    if file.container in ("xlsx", "parquet"):
        return True
    if file.container == "json":
        return file.is_named_json
    first = file.head.partition("\n")[0]
    found = ({*columns.assign(first.split(separator), _KEYED, {}).values()} for separator in "\t,;")
    return any("output" in roles and len(roles) > 1 for roles in found)


def _keyed(bundle: Bundle, file: Source) -> Iterator[tuple[Segment, str]]:
    roles = columns.assign(file.table.header, _KEYED, {})
    key = "source" if "source" in roles.values() else "segment"
    columns.require(file.table.header, roles, key, "output")
    waiting: dict[str, list[Segment]] = defaultdict(list)
    for segment in reversed(bundle.segments.values()):
        waiting[(segment.source or "" if key == "source" else segment.name).strip()].append(segment)
    answered = set()
    for row in file.named_rows(roles):
        wanted = as_text(row[key] or "").strip()
        if wanted not in waiting:
            raise InvalidInput(f"{bundle.title} has no {key} {excerpt(wanted)}. Is this for another dataset?")
        segments = waiting[wanted]
        segment = segments.pop() if len(segments) > 1 else segments[0]
        answered.add(segment)
        yield segment, row["output"] or ""
    if missing := len(bundle.segments) - len(answered):
        file.notes.append(f"{file.name} has no output for {missing} of the {len(bundle.segments)} segments.")
