"""Language pairs from the tags that files give for each side, such as `en-US`, `de_de` or `eng_Latn`."""

from functools import lru_cache

import langcodes

from evalcore import languages
from evalcore.formats import language_names
from evalcore.formats.bundle import Bundle, Part


@lru_cache(maxsize=1024)
def standard(tag: str | None) -> str | None:
    """None for what is no language, as SGML's `any` and TMX's `*all*` are."""
    tag = (tag or "").strip()
    tag = language_names.code(tag) or tag if tag.isalpha() else tag  # NIST's files name their languages
    if tag.lower() in ("any", "und") or not tag.isascii() or len(tag) > 40 or not langcodes.tag_is_valid(tag):
        return None
    found = langcodes.Language.get(langcodes.standardize_tag(tag))
    return "-".join(filter(None, (found.language, found.script, found.territory))) if found.language else None


def fits(tag: str | None, wanted: str) -> bool:
    """Whether a tag is the wanted language, or one is a variant of the other."""
    own = standard(tag) or ""
    return f"{own}-".startswith(f"{wanted}-") or f"{wanted}-".startswith(f"{own}-")


def part(bundle: Bundle, source: str | None, target: str | None) -> Part:
    """The user's spelling of the pair is kept if it means the same, so that `en-de` takes a file in `en-US`."""
    given = bundle.file.reading.language or bundle.file.reading.stored_language
    source, target = standard(source), standard(target)
    if not (source and target):
        return bundle.part()
    if given and fits(source, languages.source(given)) and fits(target, languages.target(given)):
        return bundle.part(given)
    return bundle.part(f"{source}/{target}".replace("-", "_"))
