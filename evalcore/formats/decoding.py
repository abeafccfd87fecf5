"""A text file as UTF-8 bytes. One string of a large file would take up to four times its size."""

import re
from itertools import islice

from evalcore.errors import InvalidInput
from evalcore.formats.content import Content

UTF8 = "utf-8"
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq", "cp1251": "be bg kk ky mk mn ru sr tt uk", "cp1253": "el",
    "cp1254": "az tr", "cp1255": "he", "cp1256": "ar fa ur", "cp1257": "et lt lv", "cp1258": "vi", "cp874": "th",
    "cp932": "ja", "cp949": "ko", "gb18030": "zh", "cp950": "zh",
}  # fmt: skip


def encoding_of(content: Content, language: str) -> str:
    """Among all encodings a short file is easily misjudged, so only Unicode and its languages' code pages compete."""
    if _is_mostly_utf8(content):
        return UTF8
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    data, spoken = content.whole(), set(re.split(r"[\W_]", language))
    pages = [page for page, tags in _CODE_PAGES.items() if spoken & set(tags.split())] or ["cp1252"]
    declared = data.startswith(b"<?xml") and any_specified_encoding(data, 100)
    choices = [declared] if declared else ["utf_16", "utf_32", *pages]
    match = from_bytes(data, cp_isolation=choices, threshold=100, preemptive_behaviour=False).best()
    if match is None:
        raise InvalidInput("This is not text in a known encoding. Save it as UTF-8, or name its encoding (--encoding).")
    return match.encoding


def _is_mostly_utf8(content: Content) -> bool:
    """For one letter cut in half, the library would choose a code page, and that garbles all the other letters."""
    with content.opened() as lines:
        sample = b"".join(islice((line for line in lines if not line.isascii()), 10_000))
    sound = sample.decode(errors="ignore")
    return len(sample) - len(sound.encode()) <= len(sound) - len(sound.encode("ascii", "ignore"))


def as_utf8(content: Content, encoding: str) -> Content:
    content = content if encoding == UTF8 else Content(decoded(content.whole(), encoding).encode(errors="replace"))
    if b"\0" in content.start[:4]:
        raise InvalidInput("This is not text, or it is UTF-16 without its mark. Name its encoding (--encoding).")
    return content


def decoded(data: bytes, encoding: str = UTF8) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InvalidInput(f"'{encoding}' is not an encoding. Examples: utf-8, cp1252, utf-16.") from None
    except UnicodeDecodeError as error:
        raise undecodable(data.count(b"\n", 0, error.start) + 1, encoding) from None


def undecodable(line: int, encoding: str = UTF8) -> InvalidInput:
    return InvalidInput(f"Line {line} is not {encoding}. Mend it, or name another encoding (--encoding).")
