"""WikiBio: an infobox on each line, as tab-separated `field_position:token`."""

import re
from collections import defaultdict

from evalcore.errors import InvalidInput
from evalcore.formats import layouts
from evalcore.formats.bundle import Bundle, excerpt
from evalcore.formats.content import Content
from evalcore.formats.lines import Lines
from evalcore.formats.source import Source

_TOKEN = re.compile(r"([^:\s]*)_\d+:(.*)|[^:\s]*:<none>")


def recognises(file: Source) -> bool:
    first = file.head.partition("\n")[0].rstrip().split("\t")[:3]
    return len(first) > 1 and all(map(_TOKEN.fullmatch, first))


def read(file: Source) -> Bundle:
    bundle = Bundle(file, "wikibio")
    for line in file.walk(list(enumerate(Lines(Content(file.text.rstrip().encode())), 1))):
        fields = defaultdict(list)
        for token in filter(None, line.strip().split("\t")):
            if not (found := _TOKEN.fullmatch(token)):
                raise InvalidInput(f"{excerpt(token)} is neither field_position:token nor field:<none>.")
            if found[1]:
                fields[found[1]].append(found[2])
        segment = bundle.segment(str(file.row))
        source, segment.layout = layouts.attributes((name, " ".join(words)) for name, words in fields.items())
        segment.describe(source=source)
    return bundle
