"""What each column of a table of judgments holds, and the segment and model of each row where no column says."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from evalcore.errors import InvalidInput, listing
from evalcore.formats import attributes, columns, segment_names, side_by_side
from evalcore.formats import column_contents as contents
from evalcore.formats.bundle import Bundle, Part, Segment, as_name, comparable, excerpt
from evalcore.formats.coded import Codes, Column, firsts, groups, how_many, is_determined
from evalcore.formats.source import Source
from evalcore.formats.table import Table
from evalcore.protocols.tables import tables

# Only these say something that importing must not hide.
KEPT_ORIGINS = ("simulated", "model-labelled", "identical")
# The segments that the dataset of these rows already has, by name.
Stored = Callable[[Part], Mapping[str, Segment]]
_SHARED = {
    **columns.USUAL,
    "output": columns.USUAL["output"] + " translation target target_text tgt",
    "seconds": "seconds time_seconds duration_seconds work_time_in_seconds",
    **{role: role for role in ("judgment", "purpose", "control", "origin", "submitted_at", "preset", "settings")},
    **{role: role for role in ("adjudication", "shared_judgment", "round_status")},
    attributes.OF_SEGMENT: "",
    attributes.OF_EVALUATOR: "",
}
# Columns of numbers under these names are ratings, if the table has no other answers.
_CRITERIA = "quality overall naturalness informativeness accuracy grammaticality coherence human_score human_rating"
_NAMES_A_MODEL = {"model", "system", "sys", "engine", "provider"}


def spellings(protocol: str | None) -> dict[str, str]:
    own = tables()[protocol].columns if protocol else {}
    return _SHARED | {role: f"{_SHARED.get(role, '')} {names}" for role, names in own.items()}


def guess(file: Source, protocol: str | None, *, is_own_export: bool = False) -> tuple[str | None, dict[str, str]]:
    """The protocol, unless it is given, and the role of each column that has one by its name."""
    chosen = dict(file.reading.columns)
    found = protocol or _protocol_of(file.table, chosen)
    if not is_own_export and not (found and tables()[found].compares and (protocol or _is_sure(found))):
        chosen = side_by_side.unfold(file, rated=True)
        if not _is_sure(_protocol_of(file.table, chosen)):
            rated = (name for name in _called(file.table, _CRITERIA) if name not in chosen)
            chosen |= {name: "score" for name in rated if contents.is_values(contents.sample(file.table, name))}
    protocol = protocol or _protocol_of(file.table, chosen)
    several = [attributes.OF_SEGMENT, attributes.OF_EVALUATOR]
    if protocol and (table := tables()[protocol]).spread and not _called(file.table, table.columns[str(table.row_key)]):
        several.append(table.spread)
    misnamed = {} if is_own_export else contents.misnamed(file.table)
    misnamed |= {name: ("adjudication",) for name in _called(file.table, "adjudication") if not is_own_export}
    for name in _called(file.table, "origin"):  # elsewhere, this is where a text came from
        if set(map(str, contents.sample(file.table, name))).isdisjoint((*KEPT_ORIGINS, "collected", "imported")):
            misnamed[name] = ("origin",)
    roles = columns.assign(file.table.header, spellings(protocol), chosen, several, misnamed)
    # Among answers, a question is what the evaluator was asked.
    task = (
        None if is_own_export else contents.task_input(file.table, roles, [*chosen, *_called(file.table, "question")])
    )
    return protocol, roles | ({task: "source"} if task else {})


def _is_sure(protocol: str | None) -> bool:
    return protocol is not None and not tables()[protocol].last_resort


def _called(table: Table, spellings: str) -> list[str]:
    wanted = set(map(columns.key, spellings.split()))
    return [name for name in table.header if columns.bare_key(name) in wanted]


def _protocol_of(table: Table, chosen: Mapping[str, str]) -> str | None:
    """The protocol whose columns the table has. The most demanding wins, and a score column says least."""

    def has(role: str, spellings: str) -> bool:
        return role in chosen.values() or any(name not in chosen for name in _called(table, spellings))

    fitting = [name for name, own in tables().items() if all(has(role, own.columns[role]) for role in own.required)]
    return max(
        fitting,
        key=lambda name: (_is_sure(name), len(tables()[name].required), "score" not in tables()[name].required),
        default=None,
    )


def complete(bundle: Bundle, stored: Stored) -> dict[str, str]:
    """Adds columns for the segment and the model where the table needs them, and finds its attributes.

    Returns the roles of the table as it then is. The bundle keeps those of the file's own columns.
    """
    table, roles = bundle.file.table, bundle.roles
    header = list(table.header)
    is_chosen = {name for name in header for given in bundle.file.reading.columns if name.lower() == given.lower()}
    if "model" not in roles.values():
        _add_column(table, roles, "model", _models(bundle, stored))
    names = segment_names.from_ids(table, roles, header if bundle.preset else is_chosen, bundle.notes)
    if bundle.unnamed_model and segment_names.has_several_outputs(table, roles, names):
        _check_no_column_names_models(table, roles, segment_names.inputs(table, roles, names))
        bundle.notes.append("Some inputs have several outputs. As no models are named, each is a segment of its own.")
        roles |= {name: columns.IGNORE for name in roles if roles[name] == "segment"}
        names = None
    if names is None and {"source", "reference", "output"}.isdisjoint(roles.values()):
        columns.require(header, roles, "segment")
    names = names or segment_names.by_output(table, roles)
    bundle.has_ids = names.are_ids
    if free := [name for name in header if name not in roles]:
        people = table.only(name for name in roles if roles[name] == "evaluator").alike()
        segments = segment_names.segment_keys(table, roles, names)
        found = attributes.guess(table, free, segments, people, is_own_export=bool(bundle.preset))
        bundle.notes += [] if bundle.preset else table.tidy(found)
        roles |= found
    bundle.roles = {name: roles.get(name, columns.IGNORE) for name in header}
    _add_column(table, roles, "segment", names.by_row)
    return {name: role for name, role in roles.items() if role != columns.IGNORE}


def _add_column(table: Table, roles: dict[str, str], role: str, values: Column) -> None:
    """Or replaces the column that has this role."""
    name = next((name for name in roles if roles[name] == role), f" {role}")  # no heading starts with a space
    table.columns[name], roles[name] = values, role


def _models(bundle: Bundle, stored: Stored) -> Column:
    """Each row's model: the one that the user named, or that has its output in the dataset, or else a stand-in."""
    file, table, roles = bundle.file, bundle.file.table, bundle.roles
    output = next((name for name in roles if roles[name] == "output"), None)
    name = file.reading.model_name
    if not name:
        segments = [segment for part in _parts(bundle) for segment in stored(part).values()]
        if output and (found := _by_output(table.columns[output], segments)):
            bundle.notes.append("No column names the model, so each output was looked up in the dataset.")
            return found
        known = {model for segment in segments for model in segment.outputs}
        if not output and len(known) != 1:
            raise InvalidInput(
                f"No column holds the model. The columns are: {listing(table.header, 20)}. Say which it is "
                "(--column NAME=model), or name the one model that was judged (--model-name NAME)."
            )
        _check_no_column_names_models(table, roles, None)
        name = output or known.pop()
        bundle.notes.append(
            f"No column names the model, so all judgments are of one model, called '{name}'. "
            "It can be given another name (--model-name NAME)."
        )
    bundle.unnamed_model = as_name(name, "model")
    is_optional = output and tables()[bundle.protocol or ""].model_optional
    if output and is_optional:
        return table.columns[output].map(lambda text: bundle.unnamed_model if text else "")
    return Column.constant(bundle.unnamed_model, len(table))


def _parts(bundle: Bundle) -> set[Part]:
    roles = bundle.roles
    own = bundle.file.table.only(name for name, role in roles.items() if role in segment_names.PART)
    rows = map(dict.items, own.take(firsts(own.alike())).rows())
    return {bundle.part_of({roles[name]: cell for name, cell in row if isinstance(cell, str)}) for row in rows}


def _by_output(column: Column, segments: Collection[Segment]) -> Column | None:
    """None unless the dataset has every one of the outputs."""
    owners: dict[str, set[str]] = defaultdict(set)
    for segment in segments:
        for model, text in segment.outputs.items():
            if text is not None:
                owners[comparable(text)].add(model)
    outputs = list(column.distinct())
    found = [owners.get(comparable(text)) if isinstance(text, str) else None for text in outputs]
    candidates = [models for models in found if models]
    if len(candidates) < len(outputs) or not outputs:
        return None
    if len(common := set.intersection(*candidates)) == 1:
        return Column.constant(common.pop(), len(column))
    for text, models in zip(outputs, candidates, strict=True):
        if len(models) > 1:
            raise InvalidInput(
                f"No column names the model, and {excerpt(text)} is the output of several: {listing(sorted(models))}. "
                "Add a column 'model', or name the one model that was judged (--model-name NAME)."
            )
    return column.replaced(next(iter(models)) for models in candidates)


def _check_no_column_names_models(table: Table, roles: Mapping[str, str], inputs: Codes | None) -> None:
    """Pooling several models as one would be a wrong result. `inputs` has each row's, if some have several outputs."""
    output = next((name for name in roles if roles[name] == "output"), None)
    for name in (name for name in table.header if name not in roles):
        cells = contents.sample(table, name)
        if not contents.is_text(cells) or contents.is_sentences(cells) or len(set(cells)) < 2:
            continue
        tells_apart = False
        if inputs is not None and output:
            values, texts = (table.columns[own].map(str).codes for own in (name, output))
            tells_apart = is_determined(texts, groups(inputs, values))
            tells_apart &= how_many(values) <= how_many(groups(inputs, texts))
        if tells_apart or _NAMES_A_MODEL.intersection(columns.words(name)):
            raise InvalidInput(
                f"No column is called 'model', but '{name}' may name the models. "
                f"Say what it holds (--column {columns.quoted(name, 'model')}, or =ignore)."
            )
