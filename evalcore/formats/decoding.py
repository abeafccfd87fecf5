"""A text file as UTF-8 bytes, and those as lines. One string of a large file would take up to four times its size."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from io import BytesIO
from itertools import islice

from evalcore.errors import InvalidInput
from evalcore.formats import limits

UTF8 = "utf-8"
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq", "cp1251": "be bg kk ky mk mn ru sr tt uk", "cp1253": "el",
    "cp1254": "az tr", "cp1255": "he", "cp1256": "ar fa ur", "cp1257": "et lt lv", "cp1258": "vi", "cp874": "th",
    "cp932": "ja", "cp949": "ko", "gb18030": "zh", "cp950": "zh",
}  # fmt: skip


def encoding_of(data: bytes, language: str) -> str:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or 20 * data.count(0, 0, 1000) > len(data[:1000]):
        sample, choices = data, ["utf_16", "utf_32"]
    else:
        sample = b"".join(islice((line for line in BytesIO(data) if not line.isascii()), 10_000))
        sound = sample.decode(errors="ignore")
        # Also with a few letters cut in half, which are then refused: a code page would garble all the others.
        if len(sample) - len(sound.encode()) <= len(sound) - len(sound.encode("ascii", "ignore")):
            return UTF8
        # Among all encodings a short file is easily misjudged, so only those of its languages compete.
        spoken = set(re.split(r"[\W_]", language))
        choices = [page for page, tags in _CODE_PAGES.items() if spoken & set(tags.split())] or ["cp1252"]
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=choices, threshold=100, preemptive_behaviour=False).best()
    if match is None or "\0\0" in str(match)[:1000]:
        raise InvalidInput("This is not text in a known encoding. Save it as UTF-8, or name one (--encoding).")
    return match.encoding


def as_utf8(data: bytes, encoding: str) -> bytes:
    if encoding != UTF8:
        data = decoded(data, encoding).encode()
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
        self._data = data if b"\n" in data else data.replace(b"\r", b"\n")
        limits.check(self._data.count(b"\n"), limits.ROWS, "lines")

    def __iter__(self) -> Iterator[str]:
        stream = BytesIO(self._data)
        stream.seek(len(BOM_UTF8) * self._data.startswith(BOM_UTF8))
        for number, line in enumerate(stream, 1):
            try:
                yield line.decode().removesuffix("\n")
            except UnicodeDecodeError:
                raise _undecodable(number, UTF8) from None
