"""What XLIFF and TMX share: texts with inline codes, and targets that may be outputs or references."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from evalcore.formats import columns
from evalcore.formats.bundle import Bundle, Segment, as_name, as_text

# These stand for the original document's own markup, such as <b>, or for a variable.
_CODES = ("bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec")


def text_of(element: Element) -> str:
    return as_text("".join(_pieces(element)))


def dropped_codes(root: Element) -> Counter[str]:
    dropped = (one.tag in ("g", "pc") or (one.tag in _CODES and not _shown(one)) for one in root.iter())
    return Counter({"inline codes": sum(dropped)})


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag == "cp":  # a character that XML cannot hold
            with suppress(ValueError, OverflowError):
                yield chr(int(child.get("hex", ""), 16)).encode().decode()
        elif child.tag in _CODES:
            yield _shown(child)
        elif child.get("mtype") != "x-sdl-deleted":
            yield from _pieces(child)
        yield child.tail or ""


def _shown(code: Element) -> str:
    """A variable is a word of its sentence, and a line break parts two words. Formatting is no text."""
    if code.tag not in ("ph", "x"):
        return ""
    own = code.get("equiv-text") or code.get("disp") or code.get("equiv") or code.text or ""
    if {code.get("ctype"), code.get("type"), code.get("subType")} & {"lb", "xlf:lb"} or re.match(r"<br\b", own):
        return "\n"
    return "" if re.match(r"\s*(<|&lt;|\{?\\)", own) else own


class Targets:
    """Adds each target as the output of a model named after the file, or as a reference."""

    def __init__(self, bundle: Bundle, usual: str) -> None:
        chosen = columns.assign(["target"], {"output": "", "reference": ""}, bundle.file.reading.columns)
        self.is_output = chosen.get("target", usual) == "output"
        self.model = as_name(bundle.file.reading.model_name or bundle.file.stem, "model's name")
        bundle.unnamed_model = self.model if self.is_output else None
        bundle.roles = {"target": "output" if self.is_output else "reference"}
        if not chosen:
            taken, other = (f"outputs of '{self.model}'", "reference") if self.is_output else ("references", "output")
            bundle.notes.append(
                f"The targets were read as {taken}. They can be {other}s instead (--column target={other})."
            )

    def add(self, segment: Segment, text: str) -> None:
        if self.is_output:
            segment.add_output(self.model, text)
        else:
            segment.add_references([text])
