"""The lines of a UTF-8 file."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import chain

from evalcore.formats import limits
from evalcore.formats.content import Content
from evalcore.formats.decoding import undecodable

_FENCE = rb"(?:%b)?```\w*\r?\n" % BOM_UTF8
_BLOCK = 1 << 16
_REPORT = 20_000  # lines


def tidied(content: Content) -> Content:
    with content.opened() as stream:
        first = stream.readline()
    # Old Mac programs end lines with a carriage return, and Excel then keeps line feeds for breaks within a cell.
    if re.match(rb"[^\r\n]*+\r++(?!\n)", first) and (data := content.whole()).count(b"\r") >= data.count(b"\n"):
        content = Content(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    # What a model wrote often comes in a Markdown code block.
    fenced = re.match(_FENCE, content.start) and re.fullmatch(_FENCE + rb"(.*\n)```\s*", content.whole(), re.DOTALL)
    return Content(fenced[1]) if fenced else content


class Lines:
    """Decoded anew at each pass, with any carriage returns still at their ends. Form feeds and U+2028 are text."""

    def __init__(self, content: Content, progress: Callable[[float], object] = lambda share: None) -> None:
        self._content, self._progress = content, progress
        self._count, self.has_quotes, block = 0, False, b""
        for block in content.blocks():
            self._count += block.count(b"\n")
            self.has_quotes = self.has_quotes or b'"' in block
        limits.check(self._count, limits.ROWS, "lines")
        self._count += content.start not in (b"", BOM_UTF8) and not block.endswith(b"\n")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return (line.removesuffix("\n") for line in self.with_ends())

    def with_ends(self) -> Iterator[str]:
        return chain.from_iterable(self._blocks())

    def _blocks(self) -> Iterator[list[str]]:
        done = 0
        with self._content.opened() as stream:
            stream.seek(len(BOM_UTF8) * self._content.start.startswith(BOM_UTF8))
            while block := stream.readlines(_BLOCK):
                try:
                    yield list(map(bytes.decode, block))
                except UnicodeDecodeError as error:
                    raise undecodable(done + block.index(error.object) + 1) from None
                done += len(block)
                if done % _REPORT < len(block):
                    self._progress(done / self._count)
