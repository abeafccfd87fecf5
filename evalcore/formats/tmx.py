"""TMX translation memories: each unit has one text in several languages."""

from collections import Counter

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.formats import annotations, limits, locales, xml_tree
from evalcore.formats.bilingual import Targets, dropped_codes, text_of
from evalcore.formats.bundle import Bundle, Part
from evalcore.formats.source import Source


def recognises(file: Source) -> bool:
    return xml_tree.root_name(file) == "tmx"


def read(file: Source) -> Bundle:
    """Each target language becomes a dataset, unless the user names one pair."""
    bundle = Bundle(file, "tmx")
    bundle.has_ids = False
    root = xml_tree.parse(file)
    units = [
        (
            unit,
            [
                (locales.standard(one.get("lang")), text_of(seg))
                for one in unit.iterfind("tuv")
                for seg in one.iterfind("seg")
            ],
        )
        for unit in root.iterfind("body/tu")
    ]
    spoken = list(dict.fromkeys(tag for _, texts in units for tag, _ in texts if tag))
    stated = (locales.standard(one.get("srclang")) for one in (*root.iterfind("header"), *root.iterfind("body/tu")))
    source, target = _direction(bundle, spoken, next(filter(None, stated), None))
    targets, counts, extras = Targets(bundle, "reference"), Counter[Part](), []
    left_out: Counter[str] = Counter()
    for unit, texts in units:
        limits.check(len(texts), limits.COLUMNS, "texts in one unit")
        own = [(tag, text) for tag, text in texts if tag and text.strip()]
        original = min(
            (one for one in own if locales.fits(one[0], source)), key=lambda one: one[0] != source, default=None
        )
        others = [
            one for one in own if original and one[0] != original[0] and (not target or locales.fits(one[0], target))
        ]
        left_out["units that lack the source or the target language"] += not others
        for tag in dict.fromkeys(tag for tag, _ in others):
            part = locales.part(bundle, source, tag)
            counts[part] += 1
            segment = bundle.segment(str(counts[part]), part)
            segment.describe(source=original and original[1])
            for _, text in (one for one in others if one[0] == tag):
                targets.add(segment, text)
            extras.append(
                (segment, {p.get("type", "").removeprefix("x-") or "prop": p.text for p in unit.iterfind("prop")})
            )
    annotations.add_attributes(bundle, extras)
    left_out["notes"] = sum(1 for _ in root.iter("note"))
    annotations.left_out(bundle, left_out | dropped_codes(root))
    return bundle


def _direction(bundle: Bundle, spoken: list[str], stated: str | None) -> tuple[str, str | None]:
    if len(spoken) < 2:
        raise InvalidInput(f"A translation memory needs texts in two languages. This one has: {listing(spoken)}.")
    given = bundle.file.reading.language
    if given and languages.is_pair(given):
        sides = languages.source(given), languages.target(given)
        if not all(any(locales.fits(tag, side) for tag in spoken) for side in sides):
            raise InvalidInput(f"It has no texts for {given}. Its languages are: {listing(spoken)}.")
        return sides
    if stated and any(locales.fits(tag, stated) for tag in spoken):
        return stated, None
    bundle.notes.append(f"It names no source language, so {spoken[0]} was taken. You can choose another (--language).")
    return spoken[0], None
