"""Label Studio's JSON export: tasks, each with its data and the results of its annotations.

The export lacks the labelling interface, so the fields of the data are recognised as a table's columns are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from evalcore.errors import InvalidInput, listing
from evalcore.formats import annotations, columns, offsets, weights
from evalcore.formats.annotations import Annotation, Numbering
from evalcore.formats.bundle import Bundle, Judgment, Segment, as_name, as_text, as_time, excerpt
from evalcore.formats.source import Source
from evalcore.formats.table import Table, whole
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse
from evalcore.protocols.tables import Judged
from evalcore.text import fold

_SPELLINGS = {role: names for role, names in columns.USUAL.items() if role != "evaluator"} | {
    "output": columns.USUAL["output"] + " translation target tgt target_text translated_text response summary text"
}
_SCALE_POINT = re.compile(r"\s*(\d{1,3}(?:\.\d+)?)(?:\s*$|\s*[-–:.=)(]\s*\D)")  # "4", or "4 - Good"
_RESULTS = re.compile(r"""\[?\{.*["'](rating|number|choices|\w*labels|taxonomy|selected)["']:""")
_POST_EDIT = re.compile(r"postedit|correct|edited|^pe$")


class _Value(BaseModel):
    rating: float | None = Field(None, validation_alias=AliasChoices("rating", "number"))
    choices: list[str] | None = None
    labels: list[str] | None = Field(None, validation_alias=AliasChoices("labels", "hypertextlabels", "htmllabels"))
    taxonomy: list[list[str]] | None = None  # each chosen path
    # In HTML, `start` itself is a path.
    start: int | str | None = Field(None, validation_alias=AliasChoices(AliasPath("globalOffsets", "start"), "start"))
    end: int | str | None = Field(None, validation_alias=AliasChoices(AliasPath("globalOffsets", "end"), "end"))
    text: str | list[str] | None = None
    selected: str | None = None

    @property
    def words(self) -> list[str]:
        """All that it calls a span."""
        return [*(self.labels or ()), *(self.choices or ()), *chain.from_iterable(self.taxonomy or ())]


class _Result(BaseModel):
    id: str | None = None
    from_name: str = ""
    to_name: str = ""
    type: str
    value: _Value = _Value()


class _User(BaseModel):
    id: str | None = None
    email: str | None = None


class _Annotation(BaseModel):
    completed_by: _User | str | None = None
    result: list[_Result] = []
    was_cancelled: bool = False
    lead_time: float | None = Field(None, ge=0, allow_inf_nan=False)
    created_at: datetime | None = None


class _Task(BaseModel):
    data: Json
    annotations: list[_Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))
    predictions: list[object] = []


def recognises(file: Source) -> bool:
    task = file.first_record
    return isinstance(task.get("data"), dict) and isinstance(task.get("annotations", task.get("completions")), list)


def refuse_flattened(table: Table, protocol: str | None) -> None:
    """JSON-MIN and CSV put the answers among a task's own fields, where a metric's score could pass for a rating."""
    if not {"annotator", "annotation_id", "lead_time"} <= {*table.header}:
        return
    cells = (cell for column in table.columns.values() for cell in column.distinct())
    if protocol is None or any(_RESULTS.match(str(cell)) for cell in cells):
        raise InvalidInput(
            "This is Label Studio's JSON-MIN or CSV export, which does not say which fields are answers or which text "
            "each is about. Export the project again in the format called JSON."
        )


def read(file: Source, protocol: str | None = None, evaluator: str | None = None) -> Bundle:
    bundle = Bundle(file, "label-studio")
    bundle.rates_twice = True
    rows = file.walk(file.records)
    tasks = [(file.row or 0, parse(_Task, value, "This is no task of a Label Studio export")) for value in rows]
    project = _Project(bundle, [task for _, task in tasks])
    found: list[Annotation] = []
    extras = []
    for task in file.walk(tasks):
        segment, models = project.segment(task)
        extras.append((segment, {name: value for name, value in task.data.items() if name not in project.roles}))
        project.left_out["predictions"] += len(task.predictions)
        for one in task.annotations:
            if one.was_cancelled:
                project.left_out["skipped tasks"] += 1
            else:
                found += project.annotations(_judgment(bundle, segment, one, evaluator), one, task, models)
    annotations.add_attributes(bundle, extras)
    annotations.judge(bundle, found, protocol, project.comparisons)
    annotations.left_out(bundle, project.left_out)
    return bundle


def _judgment(bundle: Bundle, segment: Segment, one: _Annotation, evaluator: str | None) -> Judgment:
    user = one.completed_by if isinstance(one.completed_by, _User) else _User(id=one.completed_by)
    name = user.email or (user.id and f"annotator {whole(user.id)}") or evaluator or "annotator"
    judgment = Judgment(bundle.file.row, segment.part, segment, as_name(name, "annotator"), [], seconds=one.lead_time)
    if one.created_at:
        judgment.submitted_at = as_time(one.created_at.replace(tzinfo=one.created_at.tzinfo or UTC).timestamp())
    return judgment


class _Project:
    """What the whole export shows of the labelling interface: which fields hold outputs, and what was asked."""

    def __init__(self, bundle: Bundle, tasks: list[_Task]) -> None:
        self.bundle = bundle
        self.left_out: Counter[str] = Counter()
        self.comparisons: list[Judgment] = []
        results = [result for task in tasks for one in task.annotations for result in one.result]
        fields = list(dict.fromkeys(name for task in tasks for name in task.data))
        self.roles = self._roles(fields, {name for result in results for name in result.to_name.split(",")})
        self.outputs = [name for name, role in self.roles.items() if role == "output"]
        self.has_spans = any(result.value.start is not None for result in results)
        chosen = [(result.from_name, choice) for result in results for choice in result.value.choices or ()]
        self.unnumbered = {question for question, choice in chosen if not _SCALE_POINT.match(choice)}
        self.numbering = None if "segment" in self.roles.values() else Numbering(bundle)

    def _roles(self, fields: list[str], targets: set[str]) -> dict[str, str]:
        chosen = self.bundle.file.reading.columns
        roles = columns.assign(fields, _SPELLINGS, chosen, ["reference"] + ["output"] * ("output" in chosen.values()))
        if "source" in roles.values():  # a bare id counts the tasks, which would keep the models' outputs apart
            roles = {name: role for name, role in roles.items() if name in chosen or columns.key(name) != "id"}
        elif "text" in fields and "text" not in roles:
            roles["text"] = "source"
        if "output" not in roles.values():  # then each field that was annotated holds one model's outputs
            annotated = {columns.key(name) for name in targets}
            roles |= {name: "output" for name in fields if name not in roles and columns.key(name) in annotated}
        columns.require(fields, roles, "output")
        return roles

    def segment(self, task: _Task) -> tuple[Segment, dict[str, str]]:
        """With the model of each field that holds an output."""
        row = {role: task.data.get(name) for name, role in self.roles.items()}
        named = row.get("model") or self.bundle.file.reading.model_name if len(self.outputs) == 1 else None
        models = {name: as_name(named or name, "model") for name in self.outputs if task.data.get(name) is not None}
        texts = {model: as_text(task.data[name]) for name, model in models.items()}
        part, source = self.bundle.part_of(row), as_text(row.get("source") or "")
        if self.numbering:
            given = source.strip() or str(row.get("reference") or texts)
            segment = self.numbering.segment(part, (as_text(row.get("document") or ""), given), texts)
        else:
            segment = self.bundle.segment(row["segment"], part)
        segment.describe(source=source, document=row.get("document"), translator=row.get("translator"))
        segment.add_references([task.data.get(name) for name, role in self.roles.items() if role == "reference"])
        for model, text in texts.items():
            segment.add_output(model, text)
        return segment, models

    def annotations(
        self, judgment: Judgment, one: _Annotation, task: _Task, models: dict[str, str]
    ) -> Iterator[Annotation]:
        found = {
            name: Annotation(judgment, model, task.data[name], [] if self.has_spans else None)
            for name, model in models.items()
        }
        regions: dict[object, list[_Result]] = defaultdict(list)  # the results about one span share its id
        for place, result in enumerate(one.result):
            if result.value.start is not None:
                regions[result.id or place].append(result)
                self.left_out["ratings of single spans"] += result.value.rating is not None
            elif result.type == "pairwise":
                self._compare(judgment, result, found)
            elif not self._answer(result, found):
                self.left_out[f"answers to '{result.from_name or result.type}'"] += 1
        for results in regions.values():
            annotation = self._target(results[0].to_name, found)
            annotation.errors = [*(annotation.errors or ()), self._error(results, annotation)]
        yield from found.values()

    def _target(self, to_name: str, found: dict[str, Annotation]) -> Annotation:
        fitting = [
            one for name, one in found.items() if len(self.outputs) == 1 or columns.key(name) == columns.key(to_name)
        ]
        if not fitting:
            raise InvalidInput(
                f"An answer is about '{to_name}', and the task has no output of that name, only: {listing(found)}. "
                "Give each text in the labelling interface the name of the field that it shows."
            )
        return fitting[0]

    def _answer(self, result: _Result, found: dict[str, Annotation]) -> bool:
        """Whether it is a kind of answer that a campaign can hold."""
        value, question = result.value, as_name(result.from_name or result.type, "question")
        is_edit = result.type == "textarea" and _POST_EDIT.search(columns.key(question)) and value.text
        if value.rating is None and not value.choices and not is_edit:
            return False
        annotation = self._target(result.to_name, found)
        if len(self.outputs) > 1:  # each output has its own copy of a question, such as quality_a and quality_b
            question = re.sub(rf"[\W_]+({re.escape(result.to_name)}|\w)$|\d$", "", question) or question
        if value.rating is not None:
            annotation.scores[question] = value.rating
        elif value.choices and len(value.choices) == 1 and result.from_name not in self.unnumbered:
            annotation.scores[question] = float(_SCALE_POINT.findall(value.choices[0])[0])
        elif value.choices:
            annotation.choices[question] = value.choices
        elif value.text:
            annotation.edit = as_text(value.text if isinstance(value.text, str) else value.text[-1])
        return True

    def _compare(self, judgment: Judgment, result: _Result, found: dict[str, Annotation]) -> None:
        sides = [self._target(name.strip(), found) for name in result.to_name.split(",")]
        if len(sides) != 2 or sides[0] is sides[1]:
            raise InvalidInput("A comparison needs two outputs. Say which fields hold them (--column NAME=output).")
        outcomes = {"left": ("win", "loss"), "right": ("loss", "win")}.get(result.value.selected or "", ("tie", "tie"))
        judged = [
            Judged(one.model, one.output, {"result": outcome, "side": side})
            for one, outcome, side in zip(sides, outcomes, ("first", "second"), strict=True)
        ]
        self.comparisons.append(replace(judgment, judged=judged))

    def _error(self, results: list[_Result], annotation: Annotation) -> Json:
        words = [word for one in results for word in one.value.words]
        severity = next((word for word in words if fold(word) in weights.SEVERITIES), "")
        remarks = [text for one in results if isinstance(one.value.text, list) for text in one.value.text]
        error = {"type": "/".join(w for w in words if w != severity), "severity": severity, "reason": " ".join(remarks)}
        start = next((one.value.start for one in results if str(one.value.start).isdecimal()), 0)
        quoted = next((one.value.text for one in results if isinstance(one.value.text, str)), "")
        segment = annotation.judgment.segment
        texts = {"output": annotation.output or "", "source": (segment and segment.source) or ""}
        on_source = self.roles.get(results[0].to_name) == "source" or columns.key(results[0].to_name) in (
            "source",
            "src",
        )
        if not quoted:  # a project can be set not to save the marked words
            side, end = "source" if on_source else "output", str(results[0].value.end)
            first, last = (
                offsets.from_utf16(texts[side], int(n[:9])) for n in (str(start), end if end.isdecimal() else "0")
            )
            return error | {"start": min(first, last), "end": last, "side": side}
        # Label Studio writes a line break in a span's text as a backslash and an n.
        for side in ("source", "output") if on_source else ("output", "source"):
            for words_marked in (quoted, quoted.replace("\\n", "\n")):
                if place := offsets.quoting(texts[side], int(str(start)[:9]), as_text(words_marked)):
                    return error | place | {"side": side}
        raise InvalidInput(f"The span {excerpt(quoted)} is in neither the output nor the source.")
