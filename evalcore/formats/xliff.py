"""XLIFF 1.2 and 2, also as translation tools save it (.sdlxliff, .mqxliff, .mxliff)."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple
from xml.etree.ElementTree import Element

from evalcore.formats import annotations, locales, xml_tree
from evalcore.formats.bilingual import Targets, dropped_codes, text_of
from evalcore.formats.bundle import Bundle, Part
from evalcore.formats.matching import within_document
from evalcore.formats.source import Source

_UNTRANSLATED = ("new", "needs-translation", "initial")


class _Pair(NamedTuple):
    part: Part
    document: str
    id: str
    source: str
    target: str


def recognises(file: Source) -> bool:
    return xml_tree.root_name(file) == "xliff"


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "xliff")
    root, pairs = xml_tree.parse(file), []
    left_out: Counter[str] = Counter()
    files = root.findall("file")
    for place, one in enumerate(files, 1):
        source, target = (
            one.get("source-language", root.get("srcLang")),
            one.get("target-language", root.get("trgLang")),
        )
        target = target or next((element.get("lang") for element in one.iter("target")), None)
        part = locales.part(bundle, source, target)
        # A single file is usually a list of unrelated strings, and as one document it could not be resampled.
        document = (one.get("original") or one.get("id") or f"file {place}") if len(files) > 1 else ""
        for unit in _units(one, one.get("translate") != "no", left_out):
            pairs += [_Pair(part, document, *texts) for texts in _segments(unit)]
    left_out["units without a source text"] = sum(not pair.source.strip() for pair in pairs)
    pairs = [pair for pair in pairs if pair.source.strip()]
    targets = Targets(bundle, "output") if any(pair.target.strip() for pair in pairs) else None
    for name, pair in zip(_names(bundle, pairs), pairs, strict=True):
        segment = bundle.segment(name, pair.part)
        segment.describe(document=pair.document, source=pair.source)
        if targets and pair.target.strip():
            targets.add(segment, pair.target)
    if untranslated := sum(not pair.target.strip() for pair in pairs) * bool(targets):
        bundle.notes.append(f"Segments that have no target yet: {untranslated:,}.")
    left_out["alternative translations"] = sum(element.tag in ("alt-trans", "match") for element in root.iter())
    left_out["notes"] = sum(1 for _ in root.iter("note"))
    annotations.left_out(bundle, left_out | dropped_codes(root))
    return bundle


def _units(parent: Element, translate: bool, left_out: Counter[str]) -> Iterator[Element]:
    for child in parent:
        wanted = child.get("translate", "yes" if translate else "no") != "no"
        if child.tag in ("body", "group"):
            yield from _units(child, wanted, left_out)
        elif child.tag in ("trans-unit", "unit") and wanted:
            yield child
        elif child.tag in ("trans-unit", "unit"):
            left_out["units marked as not to be translated"] += 1


def _segments(unit: Element) -> Iterator[tuple[str, str, str]]:
    """A unit's id, source and target; or those of each sentence, where the tool has split it."""
    originals = {data.get("id"): data.text or "" for data in unit.iterfind("originalData/data")}
    for code in unit.iterfind(".//ph[@dataRef]"):  # version 2 keeps what a code stands for apart from it
        code.text = originals.get(code.get("dataRef"))
    pairs = [(one.find("source"), one.find("target")) for one in unit.findall("segment") or [unit]]
    marked = [{m.get("mid"): m for m in unit.iterfind(f"{tag}//mrk[@mtype='seg']")} for tag in ("seg-source", "target")]
    if marked[0] and (marked[1] or unit.find("target") is None):
        pairs = [(source, marked[1].get(id_)) for id_, source in marked[0].items()]
    id_ = unit.get("id", "").strip()
    states = [one.get("state") for one in unit.findall("segment") or unit.findall("target") * len(pairs)]
    for place, (texts, state) in enumerate(zip_longest(pairs, states[: len(pairs)]), 1):
        source, target = ("" if element is None else text_of(element) for element in texts)
        if target == source and state in _UNTRANSLATED:  # tools fill a new target with a copy of its source
            target = ""
        yield f"{id_}.{place}" if id_ and len(pairs) > 1 else id_, source, target


def _names(bundle: Bundle, pairs: list[_Pair]) -> list[str]:
    """The units' ids, which only have to be unique within a file."""
    for names in ([pair.id for pair in pairs], [within_document(pair.document, pair.id) for pair in pairs]):
        is_unique = len({(pair.part, name) for pair, name in zip(pairs, names, strict=True)}) == len(pairs)
        if is_unique and all(pair.id for pair in pairs) and all(len(name) <= 200 for name in names):
            return names
    bundle.has_ids = False
    return [str(place) for place in range(1, len(pairs) + 1)]
