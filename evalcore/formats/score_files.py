"""Per-segment scores of outside metrics: a table, a number on each line, or what COMET and MetricX write."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import PureWindowsPath

from evalcore.errors import InvalidInput
from evalcore.formats import archives, columns
from evalcore.formats.bundle import Bundle, Score, as_name
from evalcore.formats.table import Cell
from evalcore.protocols.tables import NUMBER, is_blank, number

# A score has no evaluator, so a column called `judge` is a metric.
_SPELLINGS = {role: names for role, names in columns.USUAL.items() if role != "evaluator"}
_SPELLINGS |= {"metric": "metric", "score": "score value"}
_COMET_LINE = re.compile(r"(\S.{0,1000}?)\sSegment (\d{1,9})\s+score: (\S+)(?:\s+variance: \S+)?\s*")
_SEGMENT_SCORES = ".seg.score"


def read(bundle: Bundle, metric: str | None, model: str | None) -> list[Score]:
    """`metric` and `model` name what the file itself does not."""
    file = bundle.file
    runs = list(file.first_object.values())
    if runs and all(isinstance(run, list) and run and isinstance(run[0], dict) and "COMET" in run[0] for run in runs):
        bundle.format = "comet"
        return list(_comet_json(bundle, metric or "comet", model))
    if file.container == "text" and any(map(_COMET_LINE.fullmatch, file.head.split("\n"))):
        bundle.format = "comet"
        return list(_comet_lines(bundle, metric or "comet", model))
    if {"hypothesis", "prediction"} <= file.first_record.keys() and not file.reading.columns:
        bundle.format = "metricx"
        return list(_metricx(bundle, metric or "MetricX", model))
    last = file.head.partition("\n")[0].split()[-1:]
    is_number = last and (is_blank(last[0]) or NUMBER.fullmatch(last[0]))
    if file.container == "text" and is_number and not _has_header(bundle):
        bundle.format = "lines"
        return list(_lines(bundle, metric, model))
    return list(_table(bundle, metric, model))


def _has_header(bundle: Bundle) -> bool:
    return any(
        columns.known(cells) for cells in bundle.file.grid.top[:5] if len(cells) > 1 and not NUMBER.fullmatch(cells[-1])
    )


def _given(name: Cell, what: str) -> str:
    if name is None:
        raise InvalidInput(f"It does not say which {what} these scores are of. Name it (--{what} NAME).")
    return as_name(name, what)


def _value(cell: Cell) -> float | None:
    return None if isinstance(cell, str | None) and is_blank(cell) else number(cell, "score")


def _text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else ""


def _models(paths: Collection[str], model: str | None) -> dict[str, str]:
    """COMET knows a model only by its file. Where the files have one name, their folders tell them apart."""
    files = [PureWindowsPath(path) for path in paths]  # which takes both kinds of slash
    for names in (
        [model or one.stem for one in files],
        [one.stem for one in files],
        [one.parent.name for one in files],
    ):
        if len(set(names)) == len(names):
            return dict(zip(paths, names, strict=True))
    return {path: path for path in paths}


def _comet_json(bundle: Bundle, metric: str, model: str | None) -> Iterator[Score]:
    """What `comet-score --to_json` writes."""
    runs = bundle.file.first_object
    for path, name in _models(runs, model).items():
        for place, entry in enumerate(runs[path]):
            cells = entry if isinstance(entry, dict) else {"COMET": entry}
            value, output = _value(cells.get("COMET")), _text(cells.get("mt"))
            yield Score(place + 1, bundle.part(), place, name, metric, value, output, higher_is_better=True)


def _comet_lines(bundle: Bundle, metric: str, model: str | None) -> Iterator[Score]:
    """What `comet-score` prints. Its other lines are progress messages and the systems' means."""
    file = bundle.file
    found = [(row, line) for row, line in enumerate(map(_COMET_LINE.fullmatch, file.lines), 1) if line]
    names = _models(dict.fromkeys(line[1].strip() for _, line in found), model)
    places: Counter[str] = Counter()
    for line in file.walk(found):
        name = names[line[1].strip()]
        if int(line[2]) != places[name]:
            raise InvalidInput(f"Segment {places[name]} of '{name}' should come next, not segment {line[2]}.")
        yield Score(file.row or 0, bundle.part(), places[name], name, metric, _value(line[3]), higher_is_better=True)
        places[name] += 1


def _metricx(bundle: Bundle, metric: str, model: str | None) -> Iterator[Score]:
    """MetricX adds `prediction`, an error score, to each record of its input. The texts say which output it is for."""
    file = bundle.file
    higher = False if "metricx" in columns.key(metric) else None  # other scripts have copied this layout
    for record in file.walk(file.records):
        if not isinstance(record, dict) or not {"hypothesis", "prediction"} <= record.keys():
            raise InvalidInput("Each record of MetricX's output has a hypothesis and a prediction.")
        value, output, source = _value(record["prediction"]), _text(record["hypothesis"]), _text(record.get("source"))
        yield Score(file.row or 0, bundle.part(), None, model, metric, value, output, source, higher)


def _lines(bundle: Bundle, metric: str | None, model: str | None) -> Iterator[Score]:
    """Each line may start with its model, as in mt-metrics-eval's `.seg.score` files, where higher is always better."""
    file = bundle.file
    rows = [(row, line.rsplit(None, 1)) for row, line in enumerate(file.lines, 1)]
    has_models = any(len(cells) > 1 for _, cells in rows)
    # Among bare numbers, an empty line is a segment without a score, unless no score follows.
    last = max((row for row, cells in rows if cells), default=0)
    rows = [(row, cells) for row, cells in rows[:last] if cells or not has_models]
    own_name = archives.without_compression(file.name)
    higher = True if has_models and own_name.endswith(_SEGMENT_SCORES) else None
    metric = _given(metric or (own_name.removesuffix(_SEGMENT_SCORES) if higher else None), "metric")
    places: Counter[str] = Counter()
    for cells in file.walk(rows):
        *own, cell = cells or [""]
        name = _given(own[0] if own else model, "model")
        yield Score(file.row or 0, bundle.part(), places[name], name, metric, _value(cell), higher_is_better=higher)
        places[name] += 1


def _table(bundle: Bundle, metric: str | None, model: str | None) -> Iterator[Score]:
    file, header = bundle.file, bundle.file.table.header
    roles = columns.assign(header, _SPELLINGS, file.reading.columns, ["score", "reference"])
    if "output" not in roles.values():  # whose text can stand in for an id
        columns.require(header, roles, "segment")
    if "score" not in roles.values():  # then each column of numbers is a metric
        roles |= {name: "score" for name in header if name not in roles and _holds_numbers(name, bundle)}
    columns.require(header, roles, "score")
    scores = [name for name, role in roles.items() if role == "score"]
    bundle.notes += file.table.tidy(roles) + file.table.left_out(name for name in header if name not in roles)
    for row in file.named_rows(roles | {name: f"={name}" for name in scores}):
        segment = as_name(row["segment"], "segment") if "segment" in row else None
        scored = _given(row.get("model", model), "model") if "model" in row or model or "output" not in row else None
        texts = _text(row.get("output")), _text(row.get("source"))
        for name in scores:
            own = None if columns.key(name) in ("score", "value") else name
            called = _given(row.get("metric", own if len(scores) > 1 else metric or own), "metric")
            value, document = _value(row[f"={name}"]), _text(row.get("document"))
            yield Score(file.row or 0, bundle.part_of(row), segment, scored, called, value, *texts, document=document)


def _holds_numbers(name: str, bundle: Bundle) -> bool:
    if name.startswith(("(column ", "Unnamed", "__index")):
        return False
    cells = bundle.file.table.columns[name].take(slice(100))
    return any(isinstance(cell, str) and NUMBER.fullmatch(cell.strip()) for cell in cells)
