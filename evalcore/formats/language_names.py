"""Languages by their English names, which spreadsheets and people use in place of codes."""

import re
from functools import cache

from langcodes.registry_parser import parse_registry

from evalcore import languages
from evalcore.text import fold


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
    return {fold(name): code for code, names in reversed(_registered()) for name in names if len(name) > 3}


def code(name: str) -> str | None:
    return _codes().get(fold(name)) if len(name) > 3 else None


def is_common(name: str) -> bool:
    return code(name) in common()


def normalise(language: str) -> str:
    """As `languages.normalise`, but either side may be a name: `English-Swahili` gives `en-sw`."""
    sides = re.split(r" to | into |\s*[-–>→/]+\s*", language.strip())
    # Thai is a script too, so a name is only looked for where the other side is one, or a slash parts them.
    if all(map(code, sides)) or "/" in language:
        return languages.normalise("/".join(code(side) or side for side in sides))
    return languages.normalise(code(language) or language)
