"""The lines of a UTF-8 file."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BytesIO

from evalcore.formats import limits
from evalcore.formats.decoding import undecodable


def tidied(data: bytes) -> bytes:
    # Old Mac programs end lines with a carriage return, and Excel then keeps line feeds for breaks within a cell.
    if re.match(rb"[^\r\n]*+\r++(?!\n)", data) and data.count(b"\r") >= data.count(b"\n"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # What a model wrote often comes in a Markdown code block.
    fenced = re.fullmatch(rb"(?:%b)?```\w*\r?\n(.*\n)```\s*" % BOM_UTF8, data, re.DOTALL)
    return fenced[1] if fenced else data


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
                raise undecodable(number) from None
