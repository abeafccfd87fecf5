"""Languages by their English names, which spreadsheets and people use in place of codes."""

import re
from functools import cache

import langcodes
from langcodes.registry_parser import parse_registry

from evalcore import languages
from evalcore.text import fold

# Everyday names that the registry of language tags lacks, or gives to a narrower language.
_OTHER_NAMES = {
    "farsi": "fa", "dari": "prs", "mandarin": "zh", "mandarin chinese": "zh", "cantonese": "yue", "kirundi": "rn",
    "simplified chinese": "zh-Hans", "traditional chinese": "zh-Hant", "brazilian portuguese": "pt-BR",
    "european portuguese": "pt-PT", "canadian french": "fr-CA", "swiss german": "gsw", "british english": "en-GB",
    "american english": "en-US", "kiswahili": "sw", "isizulu": "zu", "isixhosa": "xh", "sesotho": "st",
    "setswana": "tn", "sepedi": "nso", "luganda": "lg", "afaan oromo": "om", "afaan oromoo": "om", "myanmar": "my",
    "bahasa indonesia": "id", "bahasa melayu": "ms", "slovene": "sl", "odia": "or", "tigrigna": "ti", "azeri": "az",
    "sorani": "ckb", "kurmanji": "kmr", "fulfulde": "ff", "siswati": "ss", "tshivenda": "ve", "xitsonga": "ts",
    "bokmål": "nb", "nynorsk": "nn", "deutsch": "de", "français": "fr", "español": "es", "italiano": "it",
    "português": "pt", "nederlands": "nl", "polski": "pl", "čeština": "cs", "русский": "ru", "türkçe": "tr",
}  # fmt: skip
_VARIANTS = {
    "simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl", "brazil": "BR", "portugal": "PT",
    "canada": "CA", "switzerland": "CH", "austria": "AT", "germany": "DE", "france": "FR", "spain": "ES",
    "mexico": "MX", "taiwan": "TW", "china": "CN", "us": "US", "united states": "US", "uk": "GB",
    "united kingdom": "GB",
}  # fmt: skip
_LOCALE = r"[a-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|[A-Z]{2}|\d{3})){1,2}"
_WORD = re.compile(rf"(?<![^\W_]){_LOCALE}(?![^\W_])|[^\W_]+")
# In a heading these are English words or the field's own abbreviations, far more often than a language's code.
_NOT_CODES = {"id", "no", "mt", "or", "to", "as", "an", "be", "my", "na", "so", "is", "in", "sm"}


@cache
def _registered() -> list[tuple[str, list[str]]]:
    entries = (e for e in parse_registry() if e["Type"] == "language" and "Deprecated" not in e)  # type: ignore[no-untyped-call]
    return [(e["Subtag"], [re.sub(r"^Modern | \(.*", "", name) for name in e["Description"]]) for e in entries]


@cache
def by_code() -> dict[str, str]:
    """In the order of their names."""
    found = [(code, " / ".join(dict.fromkeys(names[:2]))) for code, names in _registered()]
    return dict(sorted(found, key=lambda entry: entry[1])) | {languages.UNKNOWN: "Not known"}


@cache
def common() -> dict[str, str]:
    """The languages that have a two-letter code."""
    return {code: name for code, name in by_code().items() if len(code) == 2}


@cache
def _codes() -> dict[str, str]:
    # Later entries win, and the two-letter codes are registered first. A shorter name could itself be a code.
    found = {fold(name): code for code, names in reversed(_registered()) for name in names if len(name) > 3}
    return found | _OTHER_NAMES


def code(name: str) -> str | None:
    """Of a name such as `Farsi` or `Portuguese (Brazil)`."""
    if (parts := re.fullmatch(r"(.+?) ?\((.+)\)", name.strip())) and fold(parts[2]) in _VARIANTS:
        base = code(parts[1])
        return base and f"{base.partition('-')[0]}-{_VARIANTS[fold(parts[2])]}"
    return _codes().get(fold(name)) if len(name) > 3 else None


def label(language: str) -> str:
    """`zh-en` as "Chinese → English"."""
    sides = (side.partition("_") for side in language.split("-"))
    return " → ".join(
        by_code().get(tag, tag).partition(" / ")[0] + f" ({variant})" * bool(variant) for tag, _, variant in sides
    )


def of_heading(heading: str) -> str | None:
    """The language of a heading that is nothing else, such as `Swahili`, `DE`, `de-CH` or `eng_Latn`.

    Rare languages' names and three-letter codes are left out, as so many models and people are called the same.
    """
    typed = heading.strip()
    if found := code(typed):
        return found if found.partition("-")[0] in common() or fold(typed) in _OTHER_NAMES else None
    if re.fullmatch(r"[A-Za-z]{2}[-_][A-Za-z]{2}", typed):  # as de-ch or EN-US; but en-de is a pair
        is_pair = typed[3:].lower() in common() and not (typed[:2].islower() and typed[3:].isupper())
        typed = "" if is_pair and typed[3:].lower() not in (typed[:2].lower(), "ch", "br", "ca", "tw") else typed
    elif not re.fullmatch(_LOCALE, typed):
        return typed.lower() if typed.lower() in common() else None
    is_known = bool(typed) and langcodes.tag_is_valid(typed)
    found = langcodes.standardize_tag(typed) if is_known else ""
    return found if is_known and (found.partition("-")[0] in common() or len(typed) == 8) else None


def split_heading(heading: str) -> tuple[str, str | None]:
    """A heading without the language in it, and that language: `Source (EN)` gives `Source` and `en`."""
    if len(heading) > 60:
        return heading, None
    if whole := of_heading(heading):
        return "", whole
    bracketed = re.fullmatch(r"(.*?) ?[(\[]([^()\[\]]+)[)\]]", heading)
    if bracketed and (found := of_heading(bracketed[2]) or (bracketed[2].istitle() and code(bracketed[2]))):
        return bracketed[1], found
    for word in _WORD.finditer(heading):
        if word[0].lower() not in _NOT_CODES and (found := of_heading(word[0])):
            return f"{heading[: word.start()]} {heading[word.end() :]}".strip(" _-.:"), found
    return heading, None


def is_same(one: str, other: str) -> bool:
    """Whether two tags are of one language, whatever their regions and scripts."""
    return re.split("[-_]", one)[0] == re.split("[-_]", other)[0]


def normalise(language: str) -> str:
    """As `languages.normalise`, but either side may be a name: `English-Swahili` gives `en-sw`."""
    if "/" in language:  # each side may then have a region, as in en-US/de-CH
        sides = (code(side) or of_heading(side) or side for side in map(str.strip, language.split("/")))
        return languages.normalise("/".join(side.replace("-", "_") for side in sides))
    names = re.split(r" to | into |\s*[-–>→]+\s*", language.strip())
    # Thai is a script too, so a name is only looked for where the other side is one.
    if all(map(code, names)):
        return languages.normalise("/".join(code(name) or name for name in names))
    return languages.normalise(code(language) or language)
