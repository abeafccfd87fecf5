"""A text file as UTF-8 bytes, and those as lines. One string of a large file would take up to four times its size."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO

from evalcore.errors import InvalidInput
from evalcore.formats import limits

UTF8 = "utf-8"
_SAMPLE = 20_000_000
_SMALL_BYTES = re.compile(rb"[\0-\x7f]{8}")
_MOST_CHAOS = 0.2  # the library's own bound for a text that looks garbled
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding=["']([\w-]{1,30})["']""")
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq", "cp1251": "be bg kk ky mk mn ru sr tt uk", "cp1253": "el",
    "cp1254": "az tr", "cp1255": "he", "cp1256": "ar fa ur", "cp1257": "et lt lv", "cp1258": "vi", "cp874": "th",
    "cp932": "ja", "cp949": "ko", "gb18030": "zh", "cp950": "zh",
}  # fmt: skip


def encoding_of(data: bytes, language: str) -> str:
    """Among all encodings a short file is easily misjudged, so only Unicode and its languages' code pages compete."""
    from charset_normalizer import from_bytes

    spoken = set(re.split(r"[\W_]", language))
    pages = [page for page, tags in _CODE_PAGES.items() if spoken & set(tags.split())] or ["cp1252"]
    declared = _XML_DECLARATION.match(data)
    pages = [declared[1].decode()] if declared and not declared[1].lower().startswith(b"utf") else pages
    found = from_bytes(
        _start(data), cp_isolation=["utf_8", "utf_16", "utf_32", *pages], threshold=100, preemptive_behaviour=False
    )
    # The library ranks by how natural a text looks, which would put a code page before valid UTF-8 with odd symbols.
    match = next((one for one in found if "utf_8" in one.could_be_from_charset), found.best())
    if match is None or (match.chaos > _MOST_CHAOS and not match.encoding.startswith("utf")):
        raise InvalidInput(
            "This is not text in a known encoding, or some of its letters are damaged. "
            "Save it as UTF-8, or name its encoding (--encoding)."
        )
    return UTF8 if "utf_8" in match.could_be_from_charset else match.encoding


def _start(data: bytes) -> bytes:
    """The library decodes all that it is given. A cut at a multiple of 4 among small bytes splits no character."""
    cut = _SMALL_BYTES.search(data, _SAMPLE)
    return data[: cut.end() // 4 * 4] if cut else data


def as_utf8(data: bytes, encoding: str) -> bytes:
    if encoding != UTF8:
        data = decoded(data, encoding).encode(errors="replace")
    if b"\0" in data[:4]:
        raise InvalidInput("This is not text, or it is UTF-16 without its mark. Name its encoding (--encoding).")
    # Old Mac programs end lines with a carriage return, and Excel then keeps line feeds for breaks within a cell.
    if re.match(rb"[^\r\n]*+\r++(?!\n)", data) and data.count(b"\r") >= data.count(b"\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # What a model wrote often comes in a Markdown code block.
    fenced = re.fullmatch(rb"(?:%b)?```\w*\r?\n(.*\n)```\s*" % BOM_UTF8, data, re.DOTALL)
    return fenced[1] if fenced else data


def decoded(data: bytes, encoding: str = UTF8) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InvalidInput(f"'{encoding}' is not an encoding. Examples: utf-8, cp1252, utf-16.") from None
    except UnicodeDecodeError as error:
        raise _undecodable(data.count(b"\n", 0, error.start) + 1, encoding) from None


def _undecodable(line: int, encoding: str) -> InvalidInput:
    return InvalidInput(f"Line {line} is not {encoding}. Mend it, or name another encoding (--encoding).")


class Lines:
    """Decoded anew at each pass, with any carriage returns still at their ends. Form feeds and U+2028 are text."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        limits.check(self._data.count(b"\n"), limits.ROWS, "lines")

    def __iter__(self) -> Iterator[str]:
        stream = BytesIO(self._data)
        stream.seek(len(BOM_UTF8) * self._data.startswith(BOM_UTF8))
        for number, line in enumerate(stream, 1):
            try:
                yield line.decode().removesuffix("\n")
            except UnicodeDecodeError:
                raise _undecodable(number, UTF8) from None
