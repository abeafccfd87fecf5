"""XML as a tree of names without namespaces. Nothing in it can expand, and nothing outside it is fetched."""

import re
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from evalcore.errors import InvalidInput
from evalcore.formats import limits
from evalcore.formats.source import Source

_FIRST_TAG = re.compile(r"(?:\s++|<\?.*?\?>|<!--.*?-->|<![^>]*+>|\]>)*+<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)


def root_name(file: Source) -> str:
    """In lower case, and empty unless the file starts as XML or SGML does."""
    found = _FIRST_TAG.match(file.head) if file.head.startswith("<") else None
    return found[1].lower() if found else ""


class _Builder(TreeBuilder):
    depth = count = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self.depth, self.count = self.depth + 1, self.count + 1
        limits.check(self.depth, limits.XML_NESTING, "levels of XML elements")
        limits.check(self.count, limits.XML_ELEMENTS, "XML elements")
        limits.check(max(map(len, (tag, *attributes))), limits.NAME, "characters in a name")
        return super().start(_local(tag), {_local(name): value for name, value in attributes.items()})

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(_local(tag))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _refuse(*_: object) -> None:
    raise DefusedXmlException


def parse(file: Source) -> Element:
    parser = DefusedXMLParser(target=_Builder())
    parser.parser.AttlistDeclHandler = _refuse  # a default attribute is copied into every element
    try:
        parser.feed(file.text.lstrip())
        root: Element = parser.close()
    except ParseError as error:
        raise InvalidInput(f"This is not well-formed XML: {error}.") from None
    except DefusedXmlException:
        raise InvalidInput("It declares XML entities or attributes of its own. Remove its DOCTYPE.") from None
    return root
