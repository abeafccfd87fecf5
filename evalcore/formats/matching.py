"""Finds the stored segment that each of a file's segments stands for: by id, by id within a document, or by text."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice

from evalcore.errors import InvalidInput
from evalcore.formats.bundle import Bundle, Segment, comparable, excerpt
from evalcore.formats.columns import key
from evalcore.text import fold

Pairs = dict[Segment, Segment]  # from the file's segment to the stored one
_MOST_COMPARED = 100  # stored segments of one source that are compared with a row, which bounds the work


def within_document(document: str, name: str) -> str:
    """The name of a segment whose id counts within its document."""
    return f"{document}:{name}"


def match(bundle: Bundle, segments: Sequence[Segment], stored: Mapping[str, Segment]) -> Pairs:
    """`segments` are the bundle's in one dataset. Those that are new get names that the dataset does not have.

    A pair whose texts differ is kept, so that storing it is refused with both texts.
    """
    if not stored:
        return {}
    if any(segment.id for segment in segments):  # the reader matched them, to look up texts that the file lacks
        by_id = {known.id: known for known in stored.values()}
        return {segment: by_id[segment.id] for segment in segments if segment.id in by_id}
    return (_with_ids if bundle.has_ids else _without_ids)(bundle, segments, stored)


def _with_ids(bundle: Bundle, segments: Sequence[Segment], stored: Mapping[str, Segment]) -> Pairs:
    pairs = _by_place(segments, stored) or {s: known for s in segments if (known := _by_id(s, stored))}
    wrong = [segment for segment, known in pairs.items() if _contradicts(known, segment)]
    if wrong or not pairs:
        found = _by_text(segments, stored)
        if _overrules(found, pairs, wrong) if wrong else _all_agree(found, segments):
            pairs = found
        elif 2 * len(wrong) > len(pairs) and not found and wrong[0].source and bundle.roles:
            raise InvalidInput(
                f"The dataset uses the same ids for other texts: its segment '{wrong[0].name}' is "
                f"{excerpt(pairs[wrong[0]].source or '')}, not {excerpt(wrong[0].source)}. If this is a further batch, "
                "leave out the column of ids (--column NAME=ignore). Otherwise choose another dataset."
            )
    if moved := next((segment for segment, known in pairs.items() if _own_id(segment) != _own_id(known)), None):
        bundle.notes.append(
            f"The file numbers its segments differently from the dataset, so they were matched by their "
            f"{'text' if any(_texts(moved)) else 'place in the document'}: its segment '{moved.name}' is the "
            f"dataset's '{pairs[moved].name}'."
        )
    new = [segment for segment in segments if segment not in pairs]
    _check_documents_are_given(new, stored)
    for segment in new:
        if segment.name in stored:
            segment.name = within_document(segment.document or "", segment.name)
    return pairs


def _own_id(segment: Segment) -> str:
    return segment.name.removeprefix(within_document(segment.document, "")) if segment.document else segment.name


def _same_document(one: Segment, other: Segment) -> bool:
    return not one.document or not other.document or fold(one.document) == fold(other.document)


def _by_id(segment: Segment, stored: Mapping[str, Segment]) -> Segment | None:
    own = _own_id(segment)
    if segment.document and (known := stored.get(within_document(segment.document, own))):
        return known
    if (known := stored.get(own)) is None:
        return None
    if own != segment.name:  # the id comes again in other documents, so it says nothing without one
        return known if known.document and _same_document(known, segment) else None
    # The same id in another document is a new segment, unless it is the document's name that is wrong.
    is_new = not _same_document(known, segment) and (not known.source or _sources_differ(known, segment))
    return None if is_new else known


def _by_place(segments: Sequence[Segment], stored: Mapping[str, Segment]) -> Pairs:
    """For ids that count within a document, where the dataset's count straight through."""
    if not all(segment.document and _own_id(segment).isdecimal() for segment in segments):
        return {}
    documents: dict[str | None, list[Segment]] = defaultdict(list)
    for number, known in enumerate(stored.values(), 0 if "0" in stored else 1):
        if known.name != str(number) or not known.source:
            return {}
        documents[known.document].append(known)
    named = [stored.get(_own_id(segment)) for segment in segments]
    if all(known is None or _same_document(known, segment) for known, segment in zip(named, segments, strict=True)):
        return {}
    first = 0 if any(_own_id(segment) == "0" for segment in segments) else 1
    places = {segment: int(_own_id(segment)[:18]) - first for segment in segments if segment.document in documents}
    if all(0 <= place < len(documents[segment.document]) for segment, place in places.items()):
        return {segment: documents[segment.document][place] for segment, place in places.items()}
    return {}


def _check_documents_are_given(unmatched: Sequence[Segment], stored: Mapping[str, Segment]) -> None:
    bare = {segment.name for segment in unmatched if not segment.document and not segment.source}
    for known in stored.values() if bare else ():
        if _own_id(known) in bare:
            raise InvalidInput(
                f"The dataset's ids count within each document, so '{_own_id(known)}' could be several segments. "
                f"Add a document column, or write the ids as '{known.name}'."
            )


def _sources_differ(known: Segment, new: Segment) -> bool:
    return bool(known.source and new.source and comparable(known.source) != comparable(new.source))


def _shared_outputs(known: Segment, new: Segment) -> list[bool]:
    """For each model whose output both have: whether it is the same."""
    both = ((known.outputs.get(model), text) for model, text in new.outputs.items())
    return [comparable(one) == comparable(other) for one, other in both if one is not None and other is not None]


def _contradicts(known: Segment, new: Segment) -> bool:
    return _sources_differ(known, new) if known.source and new.source else not all(_shared_outputs(known, new))


def _all_agree(found: Pairs, segments: Sequence[Segment]) -> bool:
    return len(found) == len(segments) > 0 and all(all(_shared_outputs(known, s)) for s, known in found.items())


def _overrules(found: Pairs, pairs: Pairs, wrong: Sequence[Segment]) -> bool:
    """Whether the texts show another numbering. One output in the wrong row is a slip, and shows nothing."""
    is_clear = all(segment.source for segment in wrong) or 2 * len(wrong) > len(pairs)
    return is_clear and pairs.keys() <= found.keys() and len(set(found.values())) == len(found)


def _texts(segment: Segment) -> Iterator[Hashable]:
    """What a segment can be recognised by, the surest first."""
    if segment.source and segment.source.strip():
        yield comparable(segment.source)
    yield from ((model, comparable(text)) for model, text in segment.outputs.items() if text)
    yield from ((None, comparable(text)) for text in segment.references)


def _by_text(segments: Sequence[Segment], stored: Mapping[str, Segment]) -> Pairs:
    """Where a text comes several times, its other texts decide, and then the order."""
    everything = not all(segment.source for segment in (*segments, *stored.values()))
    has_documents = all(segment.document for segment in (*segments, *stored.values()))

    def keys(segment: Segment) -> list[Hashable]:
        document = fold(segment.document or "") if has_documents else None
        return [(document, text) for text in islice(_texts(segment), None if everything else 1)]

    waiting: dict[Hashable, list[Segment]] = defaultdict(list)
    for known in reversed(list(stored.values())):
        for text in keys(known):
            waiting[text].append(known)
    pairs: Pairs = {}
    following, expected = dict(zip(stored.values(), islice(stored.values(), 1, None), strict=False)), None
    for segment in segments:
        for text in keys(segment):
            queue = waiting.get(text, [])
            places = range(len(queue) - 1, -1, -1)[:_MOST_COMPARED]
            ranks = {
                n: (*_likeness(queue[n], segment), queue[n] is expected)
                for n in places
                if _same_document(queue[n], segment) and not _sources_differ(queue[n], segment)
            }
            if ranks:
                pairs[segment] = queue.pop(max(ranks, key=ranks.__getitem__))
                expected = following.get(pairs[segment])
                break
    return pairs


def _likeness(known: Segment, new: Segment) -> tuple[bool, int]:
    references = {*map(comparable, known.references)}.intersection(map(comparable, new.references))
    return all(outputs := _shared_outputs(known, new)), sum(outputs) + len(references)


def _without_ids(bundle: Bundle, segments: Sequence[Segment], stored: Mapping[str, Segment]) -> Pairs:
    pairs = _by_text(segments, stored)
    unclaimed = set(stored.values()) - set(pairs.values())
    if 2 * len(pairs) < len(segments):  # a new batch, in which a stock phrase may come again with another output
        pairs = {segment: known for segment, known in pairs.items() if all(_shared_outputs(known, segment))}
    elif len(pairs) < len(segments):
        pairs |= _retyped(segments, stored, pairs, unclaimed)
    if bundle.format == "lines" or not bundle.protocol:  # texts come in the dataset's order, but judgments in any
        for segment in segments:
            known = stored.get(segment.name)
            if segment not in pairs and known and known in unclaimed and not _can_compare(known, segment):
                pairs[segment] = known
    new = [segment for segment in segments if segment not in pairs]
    last = max((int(name) for name in stored if name.isdecimal() and len(name) < 18), default=0)
    for number, segment in enumerate(new, last + 1):
        segment.name = str(number)
    if new:
        example = new[0].source or next(filter(None, (*new[0].references, *new[0].outputs.values())), "")
        note = (
            f"The file has no ids, so segments were matched by their text. Already in the dataset: {len(pairs):,}. "
            f"New: {len(new):,}, such as {excerpt(example)}."
        )
        bundle.notes += [note] * (note not in bundle.notes)
    return pairs


def _can_compare(known: Segment, new: Segment) -> bool:
    return bool(known.source and new.source) or bool(known.references and new.references)


def _retyped(
    segments: Sequence[Segment], stored: Mapping[str, Segment], pairs: Pairs, unclaimed: set[Segment]
) -> Pairs:
    """In a file of the dataset's own texts, a source that was changed must not pass for a new segment."""
    by_letters = {key(known.source): known for known in stored.values() if known in unclaimed and known.source}
    is_in_step = len(segments) == len(stored) and all(s.name == known.name for s, known in pairs.items())
    found = {
        segment: stored.get(segment.name) if is_in_step else by_letters.get(key(segment.source))
        for segment in segments
        if segment not in pairs and segment.source
    }
    return {segment: known for segment, known in found.items() if known}
