"""One model's outputs, or one set of references, as a table whose rows say which segment they are for."""

from collections.abc import Collection

from evalcore.errors import InvalidInput
from evalcore.formats import columns, matching
from evalcore.formats.bundle import Bundle, Segment, as_text, comparable, excerpt
from evalcore.formats.dataset_table import describe
from evalcore.formats.source import Source

_KEYS = {role: columns.USUAL[role] for role in ("segment", "document", "source")}
_VAGUE = " ".join(reversed(columns.VAGUE))


def _roles(header: list[str], what: str) -> dict[str, str]:
    return columns.assign(header, _KEYS | {what: f"{columns.USUAL[what]} {_VAGUE}"}, {})


def is_table(file: Source, what: str, segments: int) -> bool:
    """`what` is "output" or "reference". A file with a line for each segment has no room for a header."""
    if file.container != "text":
        return file.container != "json" or file.is_named_json
    top = file.head.splitlines()[: 1 if len(file.lines) == segments else 10]  # a title may stand above the header
    for cells in (line.split(separator) for line in top for separator in "\t,;"):
        found = set(_roles(cells, what).values())
        is_pair = len(cells) == 2 and len(file.lines) != segments and file.name.lower().endswith((".csv", ".tsv"))
        if found & {"segment", "source"} and (what in found or is_pair):
            return True
    return False


def texts(file: Source, what: str, bundle: Bundle) -> list[tuple[Segment, str]]:
    """Each of the file's texts, with its segment among the bundle's."""
    header, segments = file.table.header, bundle.segments.values()
    roles = _roles(header, what)
    if what not in roles.values() and len(free := [name for name in header if name not in roles]) == 1:
        roles[free[0]] = what
    columns.require(header, roles, what)
    file.notes += [f"{file.name}: {note}" for note in file.table.left_out(n for n in header if n not in roles)]
    if len(header) == 1 and len(file.table) == len(segments):
        return list(zip(segments, (as_text(cell or "") for cell in file.table.columns[header[0]]), strict=True))
    if "segment" not in roles.values():
        columns.require(header, roles, "source")
    rows = Bundle(file, "table")
    rows.has_ids = "segment" in roles.values()
    file.table.tidy(roles)
    given = _rows(rows, roles, what)
    pairs = matching.match(rows, list(given), _by_name(segments))
    seen = {(comparable(row.source or ""), given[row]) for row in pairs}
    for row in given:
        file.row = row.row
        if row in pairs:
            pairs[row].describe(source=row.source)
        elif not row.source or (comparable(row.source), given[row]) not in seen:  # E2E's files may repeat a row
            wanted = f"source {excerpt(row.source)}" if row.source else f"segment '{row.name}'"
            raise InvalidInput(f"{bundle.title} has no {wanted}, or not as often. Is this for another dataset?")
    file.row = None
    if missing := len(segments) - len(set(pairs.values())):
        file.notes.append(f"{file.name} has no {what} for {missing:,} of the {len(segments):,} segments.")
    return [(segment, given[row]) for row, segment in pairs.items()]


def _rows(rows: Bundle, roles: dict[str, str], what: str) -> dict[Segment, str]:
    given = {}
    for number, row in enumerate(rows.file.named_rows(roles), 1):
        segment = Segment(rows.part(), as_text(row.get("segment", str(number)) or "").strip(), rows.file.row)
        describe(segment, row)
        if not segment.source and not (rows.has_ids and segment.name):
            raise InvalidInput("The row has neither an id nor a source, so its segment is not known.")
        given[segment] = as_text(row[what] or "")
    documents: dict[str, str | None] = {}
    if any(documents.setdefault(segment.name, segment.document) != segment.document for segment in given):
        for segment in given:
            segment.name = matching.within_document(segment.document or "", segment.name)
    return given


def _by_name(segments: Collection[Segment]) -> dict[str, Segment]:
    """A file of several datasets has each name several times, and then only the texts can be gone by."""
    named = {segment.name: segment for segment in segments}
    return named if len(named) == len(segments) else {f"{s.part}{s.name}": s for s in segments}
