"""Users' text as LaTeX that prints that very text."""

import re
import unicodedata

_ESCAPES = str.maketrans({
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "*": "{*}",
})  # fmt: skip
# TeX would set -- as a dash, and '' or ,, as a quotation mark.
_DOUBLED = re.compile(r"([-',])(?=\1)")
_JOINERS = "\u200c\u200d"  # which Persian and Indic spelling need
# The letters and marks that pdfLaTeX can set in the T1 encoding.
_BEYOND_PDFLATEX = re.compile(r"[^\x00-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•…‰‹›€™←-↓]")


def escape(text: str) -> str:
    """Without control characters and direction marks, which print nothing and stop the compiler."""
    shown = (one for one in text if unicodedata.category(one) not in ("Cc", "Cf", "Cs") or one in _JOINERS)
    return _DOUBLED.sub(r"\1{}", unicodedata.normalize("NFC", "".join(shown)).translate(_ESCAPES))


def requirements(source: str) -> str:
    """A comment that says what it takes to compile a table."""
    needs = r"% Needs \usepackage{booktabs}"
    if _BEYOND_PDFLATEX.search(source):
        return f"{needs}, and XeLaTeX or LuaLaTeX with a font that has all of its characters"
    return needs if source.isascii() else rf"{needs} and \usepackage[T1]{{fontenc}}"
