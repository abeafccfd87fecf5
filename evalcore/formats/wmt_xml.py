"""WMT's XML, used since 2021: each document has its source, its references and every system's output."""

from collections import Counter
from xml.etree.ElementTree import Element

from evalcore.errors import InvalidInput, listing
from evalcore.formats import annotations, limits, locales, xml_tree
from evalcore.formats.bundle import Bundle, Part, Segment, as_name, as_text
from evalcore.formats.source import Source

_GENERAL = "general"


def recognises(file: Source) -> bool:
    return xml_tree.root_name(file) == "dataset" and "<doc" in file.head


def read(file: Source) -> Bundle:
    """Segments are numbered through the file, as the lines of WMT's text files are."""
    bundle = Bundle(file, "wmt-xml")
    bundle.has_ids = False
    documents = _documents(bundle, xml_tree.parse(file))
    texts = (text for document in documents for text in document if text.tag in ("ref", "hyp"))
    targets = list(dict.fromkeys(map(_language, texts))) or [None]
    limits.check(len(targets), limits.COLUMNS, "target languages")
    counts: Counter[Part] = Counter()
    for document in documents:
        name, source = as_name(document.get("id"), "document's id"), document.find("src")
        if source is None:
            raise InvalidInput(f"The document '{name}' has no <src>.")
        own = {_language(text) for text in document if text.tag in ("ref", "hyp")}
        for target in sorted(own, key=str) or targets[:1]:
            part, segments = locales.part(bundle, _language(source), target), {}
            for id_, text in _segments(source, name).items():
                counts[part] += 1
                segment = segments[id_] = bundle.segment(str(counts[part]), part)
                segment.describe(document=name, source=text)
                segment.add_attributes({key: value for key, value in document.items() if key != "id"})
            for element in document:
                if element.tag in ("ref", "hyp") and _language(element) == target:
                    _add(segments, element, name)
    extras = sum(len(document.findall("supplemental")) for document in documents)
    annotations.left_out(bundle, {"supplemental texts": extras})
    return bundle


def _language(element: Element) -> str | None:
    return locales.standard(element.get("lang") or element.get("language"))


def _documents(bundle: Bundle, root: Element) -> list[Element]:
    """Test suites are far larger than the test set and no part of its scores, so they are read only when named."""
    suites: dict[str, list[Element]] = {}
    for document in root.iter("doc"):
        suites.setdefault(document.get("testsuite") or _GENERAL, []).append(document)
    wanted = bundle.file.reading.sheet or (_GENERAL if _GENERAL in suites else next(iter(suites), _GENERAL))
    if suites and wanted not in suites:
        raise InvalidInput(f"There is no test suite '{wanted}'. It has: {listing(suites)}.")
    if others := [name for name in suites if name != wanted]:
        bundle.file.sheets = [wanted, *others]
        bundle.unread.append(f"the test suites {listing(others)}, each of which can be chosen instead (--sheet NAME)")
    return suites.get(wanted, [])


def _segments(element: Element, document: str) -> dict[str, str]:
    found = [(seg.get("id", "").strip(), as_text("".join(seg.itertext()))) for seg in element.iter("seg")]
    if len(dict(found)) < len(found):
        raise InvalidInput(f"In the document '{document}', two segments of one <{element.tag}> have the same id.")
    return dict(found)


def _add(segments: dict[str, Segment], element: Element, document: str) -> None:
    for id_, text in _segments(element, document).items():
        if id_ not in segments:
            raise InvalidInput(f"In the document '{document}', a <{element.tag}> has a segment {id_} that <src> lacks.")
        if element.tag == "hyp":
            segments[id_].add_output(as_name(element.get("system"), "system's name"), text)
        elif text.strip():
            segments[id_].references.append(text)
