"""XML and SGML files given where a text a line is expected: as the sources, the references or a model's outputs."""

from collections import Counter
from collections.abc import Collection, Iterable

from evalcore.errors import InvalidInput, listing
from evalcore.formats import tmx, wmt_sgml, wmt_xml, xliff
from evalcore.formats.bundle import Bundle, Segment, comparable, excerpt
from evalcore.formats.source import Source

_FORMATS = (wmt_sgml, wmt_xml, xliff, tmx)


def recognises(file: Source) -> bool:
    return any(one.recognises(file) for one in _FORMATS)


def _read(file: Source) -> Bundle:
    notes = list(file.notes)
    bundle: Bundle = next(one for one in _FORMATS if one.recognises(file)).read(file)
    file.notes[:] = notes  # the user has said what its texts are
    return bundle


def read_sources(file: Source) -> Bundle:
    """WMT's references serve as the sources of the opposite direction, so any one set of texts will do."""
    bundle = _read(file)
    for segment in bundle.segments.values():
        segment.source = segment.source or next(iter([*segment.references, *segment.outputs.values()]), None)
        segment.references, segment.outputs = [], {}
    return bundle


def add_references(segments: Collection[Segment], file: Source) -> None:
    is_sgml = wmt_sgml.recognises(file)
    for segment, own in _paired(segments, file):
        texts: list[str | None] = [*own.references] or [*own.outputs.values()] or [own.source] * is_sgml
        segment.references += [text for text in texts if text and text.strip()]


def add_outputs(segments: Collection[Segment], file: Source, model: str) -> None:
    pairs, is_sgml = _paired(segments, file), wmt_sgml.recognises(file)
    systems = list(dict.fromkeys(name for _, own in pairs for name in own.outputs))
    if len(systems) > 1 and model not in systems:
        raise InvalidInput(f"It holds the outputs of several systems: {listing(systems)}. Use one of those names.")
    if not systems and not any(own.references for _, own in pairs) and not is_sgml:
        raise InvalidInput("It holds only sources, and no translations.")
    for segment, own in pairs:
        if systems:
            text = own.outputs.get(model if model in systems else systems[0])
        else:
            text = own.references[0] if own.references else own.source if is_sgml else None
        segment.add_output(model, text or "")


def _places(segments: Iterable[Segment]) -> dict[tuple[str | None, int], Segment]:
    counts: Counter[str | None] = Counter()
    places = {}
    for segment in segments:
        counts[segment.document] += 1
        places[segment.document, counts[segment.document]] = segment
    return places


def _paired(segments: Collection[Segment], file: Source) -> list[tuple[Segment, Segment]]:
    """By their places in the documents, as a system may have written the documents in another order."""
    own = list(_read(file).segments.values())
    if len(own) != len(segments):
        raise InvalidInput(f"It has {len(own):,} segments, where {len(segments):,} are needed.")
    wanted, given = _places(segments), _places(own)
    if all(one.document for one in (*segments, *own)):
        if missing := [place for place in wanted if place not in given]:
            raise InvalidInput(f"It lacks segment {missing[0][1]} of the document '{missing[0][0]}'.")
        own = [given[place] for place in wanted]
    pairs = list(zip(segments, own, strict=True))
    for segment, other in pairs if not wmt_sgml.recognises(file) else ():
        if segment.source and other.source and comparable(segment.source) != comparable(other.source):
            raise InvalidInput(f"For segment '{segment.name}' it has another source: {excerpt(other.source)}.")
    return pairs
