"""WebNLG: its XML of triples and references, and the 2020 challenge's ratings."""

from xml.etree.ElementTree import Element

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.formats import layouts, xml_tree
from evalcore.formats.bundle import Bundle, Judgment, as_name
from evalcore.formats.source import Source
from evalcore.protocols.tables import Judged, number


def recognises(file: Source) -> bool:
    return file.head.startswith("<") and "<benchmark" in file.head


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "webnlg")
    entries = list(xml_tree.parse(file).iter("entry"))
    spoken = {lex.get("lang") for entry in entries for lex in entry.iter("lex")} - {None, ""}
    wanted = languages.target(bundle.part().language)
    ids = [(entry.get("eid") or "").strip().removeprefix("Id") for entry in entries]
    if "" in ids or len(set(ids)) < len(ids):  # training files count afresh in each category
        ids = [str(place) for place in range(1, len(entries) + 1)]
    for name, entry in zip(ids, entries, strict=True):
        triples = [_text(triple).split(" | ", 2) for triple in entry.iterfind("modifiedtripleset/mtriple")]
        if not triples or any(len(triple) != 3 for triple in triples):
            raise InvalidInput(f"Entry {name} needs a modifiedtripleset of triples: subject | predicate | object.")
        # The Russian release has the English references too.
        for tag in sorted(map(str, spoken)) if len(spoken) > 1 and wanted not in spoken else [wanted]:
            segment = bundle.segment(name, bundle.part(tag if len(spoken) != 1 else next(iter(spoken))))
            segment.source, segment.layout = layouts.triples(triples)
            references = [lex for lex in entry.iterfind("lex") if len(spoken) < 2 or lex.get("lang") == tag]
            segment.add_references([_text(lex) or lex.findtext("text") for lex in references])
    return bundle


def _text(element: Element) -> str:
    return (element.text or "").strip()


def recognises_ratings(file: Source) -> bool:
    entries = list(file.first_object.values())
    return bool(entries) and all(
        isinstance(workers, dict) and all(isinstance(scores, dict) for scores in workers.values())
        for workers in entries
    )


def read_ratings(file: Source) -> Bundle:
    """`{entry: {worker: {criterion: score}}}`, in a file named after the model."""
    if not recognises_ratings(file):
        raise InvalidInput("WebNLG's ratings have the form {entry: {worker: {criterion: score}}}.")
    bundle = Bundle(file, "webnlg-ratings")
    bundle.protocol = "da"
    for name, workers in file.first_object.items():
        segment = bundle.segment(name)
        for worker, given in workers.items():
            scores = {
                criterion: number(score, f"{criterion} of entry {name}")
                for criterion, score in given.items()
                if criterion != "feedback"
            }
            judged = [Judged(file.stem, None, {"scores": scores})]
            bundle.judge(Judgment(None, segment.part, segment, as_name(worker, "worker"), judged))
    bundle.sort_numbered()
    return bundle
