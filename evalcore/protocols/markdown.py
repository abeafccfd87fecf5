"""Markdown as a tree whose leaves are ranges of the text, so that a span marked in it is a span of the stored text.

The browser draws only the tags named here and gives them no address, so nothing is fetched and no HTML runs. Only
the marks of formatting are hidden: whatever else the parser passes over, such as a link's address, is shown aside.
"""

import re
from itertools import accumulate
from typing import Any

import pyromark

MOST_NESTING, MOST_EVENTS = 20, 50_000

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_TAGS = {
    "Paragraph": "p", "HtmlBlock": "p", "BlockQuote": "blockquote", "Item": "li", "Table": "table", "TableHead": "tr",
    "TableRow": "tr", "TableCell": "td", "Emphasis": "em", "Strong": "strong", "Strikethrough": "s", "Link": "u",
}  # fmt: skip
_HEADINGS = {"H1": "h3", "H2": "h4"}  # under the page's own two levels
_NUMBER = re.compile(r"\s*\d+[.)]")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_MARKS = " \t\r\n[]()<>|`~#*_"

# `children` holds nodes, `[start, end]` in code points, and strings for what is spelt otherwise, such as `&amp;`.
Node = dict[str, Any]


def looks_formatted(text: str) -> bool:
    """In a single line, a leading number or a lone asterisk is more often meant as it stands."""
    return "\n" in text.strip() or "**" in text


def layout(text: str) -> Node | None:
    """None for a text that is too intricate, which is then shown as it is stored."""
    # The parser counts UTF-8 bytes.
    edges = range(len(text) + 1) if text.isascii() else accumulate((len(one.encode()) for one in text), initial=0)
    offsets = {edge: offset for offset, edge in enumerate(edges)}
    tree = _Tree(text)
    for count, (event, place) in enumerate(pyromark.events_with_range(text, options=_OPTIONS)):
        tree.add(*_named(event), offsets[place["start"]], offsets[place["end"]])
        if len(tree.open) > MOST_NESTING or count > MOST_EVENTS:
            return None
    tree.catch_up(len(text))
    return {"kind": "markdown", "children": tree.open[0]["children"]}


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


class _Tree:
    def __init__(self, text: str) -> None:
        self.text = text
        self.open: list[Node] = [{"tag": "div", "children": []}]
        self.done = 0  # everything before this is in the tree, or is markup
        self.in_head = False

    def add(self, kind: str, value: Any, start: int, end: int) -> None:
        if kind == "End":
            return self._close(_named(value)[0], end)
        self.catch_up(start)
        if kind == "Start":
            self._open(*_named(value), start)
        elif kind == "Rule":
            self._put({"tag": "hr", "children": []}, end)
        elif kind == "Code":
            inner = self.text[start:end].strip("`")
            first = start + (end - start - len(inner)) // 2
            self._put({"tag": "code", "children": [[first, first + len(inner)]]}, end)
        elif kind in ("SoftBreak", "HardBreak") or (kind == "InlineHtml" and _LINE_BREAK.fullmatch(value)):
            self._put("\n", end)
        else:
            is_spelt_out = kind == "Text" and value != self.text[start:end]
            self._put(value if is_spelt_out else [start, end], end)
        return None

    def _open(self, name: str, value: Any, start: int) -> None:
        node: Node = {"tag": _TAGS.get(name, "span"), "children": []}
        if name == "Heading":
            node["tag"] = _HEADINGS.get(value["level"], "h5")
        elif name == "List":
            node |= {"tag": "ul"} if value is None else {"tag": "ol", "start": value}
        elif name == "CodeBlock":  # indented lines are as often prose
            node["tag"] = "p" if value == "Indented" else "pre"
        elif name == "TableHead":
            self.in_head = True
        elif name == "TableCell" and self.in_head:
            node["tag"] = "th"
        elif name == "Item" and (number := _NUMBER.match(self.text, start)):
            self.done = max(self.done, number.end())
        self.open[-1]["children"].append(node)
        self.open.append(node)

    def _close(self, name: str, end: int) -> None:
        self.in_head &= name != "TableHead"
        if name in ("TableHead", "TableRow"):
            self.catch_up(end)  # cells beyond the last column
        self.open.pop()
        if name in ("Link", "Image"):
            self.catch_up(end)

    def catch_up(self, position: int) -> None:
        """Show the words before a position that the parser has passed over."""
        passed = self.text[self.done : position]
        if any(map(str.isalnum, passed)):
            start = position - len(passed.lstrip(_MARKS))
            aside = {"tag": "small", "children": [[start, start + len(passed.strip(_MARKS))]]}
            wrapper = {"tr": "td", "ul": "li", "ol": "li"}.get(self.open[-1]["tag"])
            self._put({"tag": wrapper, "children": [aside]} if wrapper else aside, position)

    def _put(self, child: Node | list[int] | str, end: int) -> None:
        children = self.open[-1]["children"]
        if isinstance(child, list) and children and isinstance(children[-1], list) and children[-1][1] == child[0]:
            children[-1][1] = child[1]
        else:
            children.append(child)
        self.done = max(self.done, end)
