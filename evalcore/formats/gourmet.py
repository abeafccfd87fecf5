"""The sets that the BBC's GoURMET tools take. Each is a whole campaign, ready to run."""

from pydantic import AliasChoices, BaseModel, Field

from evalcore.errors import InvalidInput
from evalcore.formats.bundle import Bundle, Part, Task, as_name, as_text
from evalcore.formats.source import Source
from evalcore.protocols.gf.table import GAP
from evalcore.protocols.settings import parse

MODEL = "mt"  # a set of sentence pairs names no system
PAIR_TYPES = {"A": "test", "B": "calibration", "C": "practice"}
NO_HINT = "NONE"


class _Set(BaseModel):
    sourceLanguage: str = ""
    targetLanguage: str = ""
    # The project's report spells it the second way.
    evaluators: list[str] = Field([], validation_alias=AliasChoices("possibleEvaluatorIds", "evaluatorIds"))


class _Pair(BaseModel):
    original: str = ""
    humanTranslation: str
    machineTranslation: str
    sentencePairType: str = "A"


class _Pairs(_Set):
    sentences: list[_Pair] = Field(min_length=1)


class _Problem(BaseModel):
    id: str
    translationSystem: str | None = None
    source: str | None = None
    translation: str = ""
    hint: str | None = None
    problem: str
    correctAnswers: list[str] = Field(min_length=1)


class _Problems(_Set):
    segments: list[_Problem] = Field(min_length=1)


def _first(file: Source, name: str) -> object:
    entries = file.first_object.get(name)
    return entries[0] if isinstance(entries, list) and entries else None


def recognises_da(file: Source) -> bool:
    return isinstance(first := _first(file, "sentences"), dict) and "machineTranslation" in first


def recognises_gf(file: Source) -> bool:
    return isinstance(first := _first(file, "segments"), dict) and "correctAnswers" in first


def _start(file: Source, protocol: str, found: _Set) -> tuple[Bundle, Part]:
    bundle = Bundle(file, f"gourmet-{protocol}")
    bundle.protocol, bundle.preset = protocol, f"{protocol}-gourmet"
    # Both tools always offer `tester`, whose place the manager's preview takes.
    bundle.evaluators = list(
        dict.fromkeys(name.strip() for name in found.evaluators if name.strip() not in ("", "tester"))
    )
    return bundle, bundle.part("/".join(filter(None, [found.sourceLanguage, found.targetLanguage])).lower())


def read_da(file: Source) -> Bundle:
    found = parse(_Pairs, file.first_object, "This is not a GoURMET set of sentence pairs")
    bundle, part = _start(file, "da", found)
    for pair in file.walk(list(enumerate(found.sentences, 1))):
        purpose = PAIR_TYPES.get(pair.sentencePairType.strip().upper())
        if purpose is None:
            raise InvalidInput(f"The sentencePairType '{pair.sentencePairType[:40]}' is not A, B or C.")
        texts = {"source": pair.original, "reference": pair.humanTranslation, "output": pair.machineTranslation}
        if purpose == "test":
            segment = bundle.segment(str(file.row), part)
            segment.describe(source=pair.original)
            segment.add_references([pair.humanTranslation])
            segment.add_output(MODEL, pair.machineTranslation)
            bundle.tasks.append(Task(part, segment, MODEL, purpose))
        else:
            bundle.tasks.append(Task(part, None, None, purpose, {name: as_text(text) for name, text in texts.items()}))
    if not bundle.segments:
        bundle.notes.append("The set has no pair of type A, so it gives practice but no scores.")
    return bundle


def read_gf(file: Source) -> Bundle:
    found = parse(_Problems, file.first_object, "This is not a GoURMET set of gap-filling problems")
    bundle, part = _start(file, "gf", found)
    for problem in file.walk(list(enumerate(found.segments, 1))):
        pieces, keys = as_text(problem.problem).split(GAP), problem.correctAnswers
        if len(pieces) - 1 != len(keys):
            raise InvalidInput(
                f"The problem has {len(pieces) - 1} gaps and {len(keys)} correctAnswers. Write each gap as '{GAP}'."
            )
        segment = bundle.segment(problem.id, part)
        segment.describe(source=problem.source)
        segment.add_references([problem.translation])
        model = None
        if problem.hint and problem.hint.strip() not in ("", NO_HINT):
            model = as_name(problem.translationSystem or MODEL, "translationSystem")
            segment.add_output(model, problem.hint)
        bundle.tasks.append(Task(part, segment, model, "test", setup={"pieces": pieces, "keys": keys}))
    return bundle
