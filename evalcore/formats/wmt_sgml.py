"""The SGML of WMT up to 2020, and the NIST and IWSLT XML that has the same tags.

No XML or SGML parser takes the published files, whose texts have bare `&` and `<`. Like NIST's own scorer, this
reads whatever stands between `<seg>` and `</seg>` as text.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from evalcore.errors import InvalidInput
from evalcore.formats import limits, locales, xml_tree
from evalcore.formats.bundle import Bundle, Segment, as_name, as_text
from evalcore.formats.source import Source

_SETS = ("srcset", "refset", "tstset")
_TAG = re.compile(r"<(srcset|refset|tstset|doc|seg)\b([^<>]{0,2000}+)>", re.IGNORECASE)
_END = re.compile(r"</seg\s*>|<seg\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


class _Text(NamedTuple):
    kind: str
    attributes: dict[str, str]  # of its set and its document
    id: str
    text: str


def recognises(file: Source) -> bool:
    root = xml_tree.root_name(file)
    return root in (*_SETS, "mteval") or (root == "doc" and "<seg" in file.head.lower())


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "wmt-sgml")
    bundle.has_ids = False
    texts = list(_texts(file.text))
    languages = {name: t.attributes[name] for t in texts for name in ("srclang", "trglang") if name in t.attributes}
    part = locales.part(bundle, languages.get("srclang"), languages.get("trglang"))
    segments: dict[tuple[str, str], Segment] = {}
    seen: Counter[object] = Counter()
    for kind, attributes, id_, text in texts:
        document = attributes.get("docid", "").strip()
        author = attributes.get("refid") or attributes.get("sysid") or file.stem
        seen[key := (kind, author, document, id_)] += 1
        if seen[key] > 1 and kind != "refset":
            raise InvalidInput(f"The document '{document}' has segment {id_} twice. Give each an id of its own.")
        if (document, id_) not in segments:
            segments[document, id_] = bundle.segment(str(len(segments) + 1), part)
        segment = segments[document, id_]
        segment.describe(document=document)
        for name in ("genre", "origlang"):
            segment.add_attributes({name: segment.attributes.get(name) or attributes.get(name)})
        if kind == "srcset":
            segment.describe(source=text)
        elif kind == "tstset":
            segment.add_output(as_name(author, "system"), text)
        elif text:
            segment.references.append(text)
    return bundle


def _texts(whole: str) -> Iterator[_Text]:
    kind, of_set, attributes, place, count = "srcset", {}, {}, 0, 0
    while tag := _TAG.search(whole, place):
        name, place = tag[1].lower(), tag.end()
        # Wrapping scripts put their own sysid before that of the source, so the first one counts.
        own = {key.lower(): _unescaped("".join(values)) for key, *values in _ATTRIBUTE.findall(tag[2])[::-1]}
        if name in _SETS:
            kind, of_set, attributes = name, own, own
        elif name == "doc":
            attributes = of_set | own
        else:
            text, count = "", count + 1
            limits.check(count, limits.ROWS, "segments")
            if not tag[2].endswith("/"):
                end = _END.search(whole, place)
                if end is None or not end[0].startswith("</"):
                    raise InvalidInput(f"The <seg> in line {whole.count(chr(10), 0, place) + 1} is not closed.")
                text, place = whole[place : end.start()], end.end()
            yield _Text(kind, attributes, own.get("id", f"number {count}").strip(), _unescaped(as_text(text).strip()))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.replace("\r\n", "\n"))
