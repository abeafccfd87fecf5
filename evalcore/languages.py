"""Language codes: `en-de` for a pair, `en` for data-to-text, and `pt_BR-en` where a side has a variant."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

import langcodes
from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

from evalcore.errors import InvalidInput

UNKNOWN = "und"
_RIGHT_TO_LEFT = {
    "Adlm", "Arab", "Aran", "Armi", "Hebr", "Mand", "Mend", "Nkoo", "Rohg", "Samr", "Syrc", "Syre", "Syrj", "Syrn",
    "Thaa", "Yezi",
}  # fmt: skip
# Languages that langcodes has no script for, and whose macrolanguage has another or does not exist.
_SCRIPTS = {"azb": "Arab", "uzs": "Arab", "hbo": "Hebr", "jpr": "Hebr", "sam": "Samr", "syc": "Syrc"}


@lru_cache(maxsize=1024)
def normalise(language: str) -> str:
    """The one spelling of a code as people type it: `EN-DE`, `eng-deu` and `en→de` all give `en-de`."""
    typed = unicodedata.normalize("NFKC", language).strip()
    sides: list[str] = []
    for separator, tag in re.findall(r"([^A-Za-z0-9]*)([A-Za-z0-9]+)", typed):
        if sides and _is_variant(separator, tag, typed):
            sides[-1] += f"-{tag}"
        else:
            sides.append(tag)
    has_other_letters = any(letter.isalpha() and not letter.isascii() for letter in typed)
    if has_other_letters or not 1 <= len(sides) <= 2 or not all(langcodes.tag_is_valid(side) for side in sides):
        raise InvalidInput(
            f"'{language}' is not a language code. Write a pair such as en-de, or one code such as en for data-to-text."
        )
    return "-".join(langcodes.standardize_tag(side).replace("-", "_") for side in sides)


def _is_variant(separator: str, tag: str, typed: str) -> bool:
    is_script = len(tag) == 4
    is_region = tag.isdigit() or (len(tag) == 2 and tag.isupper() and not typed.isupper())
    return separator in ("-", "_") and (is_script or is_region)


def source(language: str) -> str:
    return language.split("-")[0].replace("_", "-")


def target(language: str) -> str:
    return language.split("-")[-1].replace("_", "-")


def is_pair(language: str) -> bool:
    return "-" in language


@lru_cache(maxsize=1024)
def _script(tag: str) -> str | None:
    language = langcodes.Language.get(tag)
    code = language.language or UNKNOWN
    if language.script or code in LIKELY_SUBTAGS:
        return language.maximize().script
    # langcodes would say Latin for any language that it has no data on, such as Iraqi Arabic.
    return _SCRIPTS.get(code) or langcodes.Language.get(MACROLANGUAGES.get(code, code)).maximize().script


def direction(tag: str, text: str = "") -> str:
    """The HTML `dir` of a text: right to left if its language usually is, or if most of its letters are.

    The browser's own guess goes by the first letter, and fails when Arabic opens with a Latin name. The letters
    count because a code need not say which of a language's scripts is used, as with Kurdish or Kanuri.
    """
    if _script(tag) in _RIGHT_TO_LEFT:
        return "rtl"
    letters = Counter(() if text.isascii() else map(unicodedata.bidirectional, text))
    if letters["R"] + letters["AL"] > letters["L"]:
        return "rtl"
    return "auto" if tag == UNKNOWN else "ltr"
