"""Asks for the words that must never become gaps, where a language has no built-in list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import streamlit as st

from evalcore import languages, text
from evalcore.api.project import Project
from evalcore.errors import InvalidInput
from evalcore.formats import language_names
from evalcore.protocols.base import Json
from evalcore.protocols.gf.gaps import function_words
from evalcore.web.internals import end_page
from evalcore.web.widgets import plain

_ROWS_READ, _MOST_OFFERED, _FEWEST_SENTENCES = 2_000, 50, 3


def function_words_form(project: Project, spoken: Mapping[str, str]) -> Json:
    """`spoken` gives each dataset's language. The result is empty if every language has a list of its own."""
    words: set[str] = set()
    lacking = defaultdict(list)
    for dataset, language in spoken.items():
        try:
            words |= function_words(languages.target(language))
        except InvalidInput:
            lacking[language.split("-")[-1]].append(dataset)
    for language, datasets in lacking.items():
        words |= _ask(project, language, datasets)
    return {"stop_words": sorted(words)} if lacking else {}


def _ask(project: Project, language: str, datasets: list[str]) -> set[str]:
    tables = (project.dataset_rows(dataset, _ROWS_READ) for dataset in datasets)
    references = {one for table in tables if "reference" in table for one in table["reference"].dropna()}
    if not references:  # the plan says that gaps need them
        return set()
    typed = st.text_area(
        f"Function words in {plain(language_names.label(language))}", ", ".join(_commonest(references)),
        key=f"function-words-{datasets}", height="content", persist_state="session",
    )  # fmt: skip
    st.caption(
        "Words like “the”, “of” and “is” must not become gaps, and Evalcore has no list of them in this language. "
        "The box starts with any that recur in your references. **Have a speaker check them:** delete those that "
        "carry meaning, and add those that are missing."
    )
    words = _words(typed)
    if not words:
        st.info("Type the function words to go on.")
        end_page()
    return words


def _words(sentence: str) -> set[str]:
    return {text.fold(sentence[start:end]) for start, end in text.words(sentence)}


def _commonest(sentences: Iterable[str]) -> list[str]:
    counts = Counter(word for sentence in sentences for word in _words(sentence) if not word.isdigit())
    frequent = [word for word, count in counts.items() if count >= _FEWEST_SENTENCES]
    return sorted(frequent, key=lambda word: (-counts[word], word))[:_MOST_OFFERED]
