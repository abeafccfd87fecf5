"""Language codes: `en-de` for a pair, `en` for data-to-text, and `pt_BR-en` where a side has a variant."""

import re
from functools import lru_cache

import langcodes

from evalcore.errors import InvalidInput

UNKNOWN = "und"
_RIGHT_TO_LEFT = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}


@lru_cache(maxsize=1024)
def normalise(language: str) -> str:
    """The one spelling of a code as people type it: `EN-DE`, `eng-deu` and `en→de` all give `en-de`."""
    typed = language.strip()
    sides: list[str] = []
    for separator, tag in re.findall(r"([^A-Za-z0-9]*)([A-Za-z0-9]+)", typed):
        if sides and _is_variant(separator, tag, typed):
            sides[-1] += f"-{tag}"
        else:
            sides.append(tag)
    if not 1 <= len(sides) <= 2 or not all(langcodes.tag_is_valid(side) for side in sides):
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
def direction(tag: str) -> str:
    """The HTML `dir` of one language. The browser's own guess fails when Arabic opens with a Latin name."""
    if tag == UNKNOWN:
        return "auto"
    return "rtl" if langcodes.Language.get(tag).maximize().script in _RIGHT_TO_LEFT else "ltr"
