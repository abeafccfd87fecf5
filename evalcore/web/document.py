"""The frame of every page that is plain HTML. Each is one file, which saves a slow line a round trip."""

from functools import cache
from html import escape
from pathlib import Path


@cache
def part(name: str) -> str:
    """The text of a file, named from this folder."""
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def document(
    body: str, style: str, title: str = "Evalcore", language: str | None = None, direction: str = "ltr"
) -> str:
    """`body` is HTML."""
    return f"""<!doctype html>
<html lang="{escape(language or "en")}" dir="{direction}">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="color-scheme" content="light dark" />
    <title>{escape(title)}</title>
    <link rel="icon" href="data:," />
    <style>{style}</style>
  </head>
  <body>{body}</body>
</html>"""
