"""Per-segment scores of outside metrics: a table, a number on each line, or the JSON that COMET writes."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from evalcore.errors import InvalidInput
from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Score, as_name
from evalcore.formats.table import Cell
from evalcore.protocols.tables import NUMBER, is_blank, number

_SPELLINGS = {**columns.USUAL} | {"metric": "metric", "score": "score value"}


def read(bundle: Bundle, metric: str | None, model: str | None) -> list[Score]:
    """`metric` and `model` name what the file itself does not."""
    file = bundle.file
    runs = list(file.first_object.values())
    if runs and all(isinstance(run, list) and run and isinstance(run[0], dict) and "COMET" in run[0] for run in runs):
        bundle.format = "comet"
        return list(_comet(bundle, metric or "comet", model if len(runs) == 1 else None))
    last = file.head.partition("\n")[0].split()[-1:]
    if (
        file.container == "text"
        and last
        and (is_blank(last[0]) or NUMBER.fullmatch(last[0]))
        and not _has_header(bundle)
    ):
        bundle.format = "lines"
        return list(_lines(bundle, _given(metric, "metric"), model))
    return list(_table(bundle, metric, model))


def _has_header(bundle: Bundle) -> bool:
    return any(
        columns.known(cells) for _, cells in bundle.file.grid[:5] if len(cells) > 1 and not NUMBER.fullmatch(cells[-1])
    )


def _given(name: Cell, what: str) -> str:
    if name is None:
        raise InvalidInput(f"It does not say which {what} these scores are of. Name it (--{what} NAME).")
    return as_name(name, what)


def _value(cell: Cell) -> float | None:
    return None if not isinstance(cell, list | dict) and is_blank(cell) else number(cell, "score")


def _text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else ""


def _comet(bundle: Bundle, metric: str, model: str | None) -> Iterator[Score]:
    for path, run in bundle.file.first_object.items():
        for place, entry in enumerate(run):
            cells = entry if isinstance(entry, dict) else {"COMET": entry}
            value, name = _value(cells.get("COMET")), model or PurePosixPath(path).stem
            yield Score(place + 1, bundle.part(), place, name, metric, value, _text(cells.get("mt")))


def _lines(bundle: Bundle, metric: str, model: str | None) -> Iterator[Score]:
    """Each line may start with its model, as in WMT's `.seg.score` files."""
    file = bundle.file
    places: Counter[str] = Counter()
    for line in file.walk(list(enumerate(file.lines, 1))):
        *own, cell = line.rsplit(None, 1) or [""]
        name = _given(own[0] if own else model, "model")
        yield Score(file.row or 0, bundle.part(), places[name], name, metric, _value(cell))
        places[name] += 1


def _table(bundle: Bundle, metric: str | None, model: str | None) -> Iterator[Score]:
    file, header = bundle.file, bundle.file.table.header
    roles = columns.assign(header, _SPELLINGS, file.reading.columns, ["score", "reference"])
    columns.require(header, roles, "segment")
    if "score" not in roles.values():  # then each column of numbers is a metric
        roles |= {name: "score" for name in header if name not in roles and _holds_numbers(name, bundle)}
    columns.require(header, roles, "score")
    scores = [name for name, role in roles.items() if role == "score"]
    bundle.notes += file.table.tidy(roles) + file.table.left_out(name for name in header if name not in roles)
    for row in file.named_rows(roles | {name: f"={name}" for name in scores}):
        segment, scored = as_name(row["segment"], "segment"), _given(row.get("model", model), "model")
        for name in scores:
            own = None if columns.key(name) in ("score", "value") else name
            called = _given(row.get("metric", own if len(scores) > 1 else metric or own), "metric")
            value = _value(row[f"={name}"])
            yield Score(file.row or 0, bundle.part_of(row), segment, scored, called, value, _text(row.get("output")))


def _holds_numbers(name: str, bundle: Bundle) -> bool:
    if name.startswith(("(column ", "Unnamed", "__index")):
        return False
    return any(
        isinstance(cell, str) and NUMBER.fullmatch(cell.strip()) for cell in bundle.file.table.column(name)[:100]
    )
