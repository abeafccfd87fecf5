"""The pieces that the upload forms share: a file's columns, its languages, the preview and the result."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import pandas as pd
import streamlit as st

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.exchange.previews import Preview
from evalcore.exchange.storing import UNKNOWN_LANGUAGE, Imported
from evalcore.formats import language_names
from evalcore.formats.columns import IGNORE
from evalcore.formats.readers import LABELS
from evalcore.formats.table import in_words
from evalcore.store.operation import Progress
from evalcore.text import as_heading
from evalcore.web import widgets
from evalcore.web.widgets import plain, progress_bar

T = TypeVar("T")
DATA = "data"  # in place of a source language
_ROLES = {
    "source": "Source (the input)", "output": "A model's output", "reference": "Human reference",
    "ignore": "Leave out", "document": "Document or story", "segment": "Segment ID", "model": "Model's name",
    "field": "Part of the input data", "attribute": "Attribute of the segment",
    "evaluator_attribute": "Attribute of the evaluator",
}  # fmt: skip
_FEW_COLUMNS = 10
# Messages name the command line's options, which this page has controls for.
_OPTIONS = re.compile(r" \(--(?:[^()]|\([^()]*\))*\)")


def remembered(key: str, inputs: object, compute: Callable[[Progress], T]) -> T:
    """A file is read again only when something that bears on it has changed."""
    if key not in st.session_state or st.session_state[key][0] != inputs:
        with progress_bar() as progress:
            st.session_state[key] = inputs, compute(progress)
    result: T = st.session_state[key][1]
    return result


def chosen_columns(key: str) -> dict[str, str]:
    """The roles that the manager has set."""
    chosen: dict[str, str] = st.session_state.setdefault(f"{key}-columns", {})
    return dict(chosen)


def column_form(preview: Preview, key: str) -> None:
    def choose(column: str, widget: str) -> None:
        role = st.session_state[widget] or IGNORE
        # A guessed source or reference stays as it was shown, or it could slip in among the models unnoticed.
        kept = {name: old for name, old in preview.roles.items() if old in {"source", "reference"} - {role}}
        st.session_state[f"{key}-columns"].update(kept | {column: role})

    if len(preview.sheets) > 1:
        clear = st.session_state[f"{key}-columns"].clear
        st.selectbox(
            "Sheet or file to read", preview.sheets, None, key=f"{key}-sheet", on_change=clear, width=320,
            placeholder="Choose one" if preview.problem else "As shown above",
        )  # fmt: skip
    if not preview.roles:
        return
    choices = list(dict.fromkeys([*(role for role in _ROLES if role in preview.choices), *preview.choices]))
    is_open = bool(preview.problem or chosen_columns(key)) or len(preview.roles) <= _FEW_COLUMNS
    with st.expander("What each column holds", expanded=is_open), st.container(horizontal=True):
        for column, role in preview.roles.items():
            # The key holds the role, as one choice can change the guess for another column.
            widget = f"{key}-{column}-{role}"
            st.selectbox(
                plain(column), choices, choices.index(role) if role in choices else None, _role_label,
                key=widget, on_change=choose, args=(column, widget), placeholder="What does it hold?", width=202,
            )  # fmt: skip


def _role_label(role: str) -> str:
    return _ROLES.get(role) or as_heading(role)


def _sides(key: str) -> list[str]:
    """The languages, once both boxes are filled."""
    sides = [st.session_state.get(f"{key}-{side}", "") for side in ("from", "into")]
    return [side for side in sides if side != DATA] if all(sides) else []


def chosen_language(key: str) -> str | None:
    with suppress(InvalidInput):  # the form must stay, so that a mistyped language can be mended
        return language_names.normalise("/".join(_sides(key)))
    return None


def check_language(key: str) -> None:
    if _sides(key) and not chosen_language(key):
        typed = " or ".join(f"'{side}'" for side in _sides(key) if side not in language_names.common())
        raise InvalidInput(
            f"Evalcore does not know the language {typed}. Type another of its names, or its three-letter code: "
            "Wikipedia's page on a language gives that as ISO 639-3."
        )


def language_form(preview: Preview, key: str) -> None:
    """Asks only if the file does not say. Column names such as `English` and `Swahili` fill it in."""
    guessed = [note for note in preview.notes if note != UNKNOWN_LANGUAGE]
    is_asked = preview.needs_language or any("--language" in said for said in (preview.problem or "", *guessed))
    if not is_asked and not _sides(key):
        return
    names = {DATA: "Data (tables or facts)"} | language_names.common()
    named = {role: _language_of(column) for column, role in reversed(preview.roles.items())}
    guesses = {"from": DATA if preview.is_data else named.get("source"), "into": named.get("reference")}
    is_new, pair = False, st.container(horizontal=True, width="content")
    for side, label in (("from", "Source language"), ("into", "Target language")):
        if guesses[side] in names and guesses[side] != st.session_state.get(f"{key}-{side}-guess"):
            st.session_state[f"{key}-{side}"] = st.session_state[f"{key}-{side}-guess"] = guesses[side]
            is_new = True
        pair.selectbox(
            label, list(names)[side == "into" :], None, lambda code: names.get(code, code), key=f"{key}-{side}",
            placeholder="Choose one", accept_new_options=True, width=190,
            help="If yours is not listed, type its name or its code, such as pcm or pt_BR." if side == "into" else None,
        )  # fmt: skip
    if is_new:  # the preview was made without it
        st.rerun()


def _language_of(column: str) -> str | None:
    """Of a column such as `Chinese`, `Original (Chinese)` or `Chinese (human)`."""
    return language_names.split_heading(column)[1]


def show_preview(preview: Preview, *, is_adding: bool) -> None:
    """What was understood. `is_adding` is for a file that joins stored data, of which it may repeat some."""
    if preview.counts:
        spoken = [language_names.label(one) for one in preview.languages if one != languages.UNKNOWN]
        facts = f" Languages: {listing(spoken, 6)}." * bool(spoken)
        if preview.models:
            facts += f" Models: {listing(preview.models, 20)}."
        elif "metric score" not in preview.counts:
            facts += " It holds no outputs of any model."
        st.markdown(f"**{LABELS.get(preview.format, 'Scores')}: {in_words(preview.counts)}.**{plain(facts)}")
    if preview.problem:
        st.warning(plain(_OPTIONS.sub("", preview.problem)), icon=":material/edit:")
    elif is_adding:
        st.info(plain(preview.outcome), icon=":material/add:")
    if not preview.rows.empty:
        show_texts(preview.rows, 5)
    _show_notes([note for note in preview.notes if note != UNKNOWN_LANGUAGE])


def show_texts(rows: pd.DataFrame, visible: int) -> None:
    """Long texts share the width, where the first would otherwise push the others out of sight."""
    long = [str(name) for name, column in rows.items() if column.astype(str).str.len().max() > 30]
    widths = {name: st.column_config.TextColumn(width="medium") for name in long}
    st.dataframe(rows, hide_index=True, height=37 + 35 * min(visible, len(rows)), column_config=widths, placeholder="")


def _show_notes(notes: Sequence[str]) -> None:
    if notes:
        st.markdown("\n".join(f"- {plain(_OPTIONS.sub('', note))}" for note in notes))


@contextmanager
def explained() -> Iterator[None]:
    with widgets.explained():
        try:
            yield
        except InvalidInput as error:
            raise InvalidInput(_OPTIONS.sub("", str(error))) from None


def finish(key: str, result: Imported) -> None:
    """Empties the form, and keeps the result for `show_result`."""
    st.session_state[f"{key}-round"] = st.session_state.get(f"{key}-round", 0) + 1
    st.session_state[f"{key}-result"] = result
    for name in [name for name in st.session_state if str(name).startswith(key) and str(name).endswith("-preview")]:
        del st.session_state[name]


def fresh_key(key: str) -> str:
    return f"{key}-{st.session_state.get(f'{key}-round', 0)}"


def show_result(key: str) -> None:
    result: Imported | None = st.session_state.pop(f"{key}-result", None)
    if result is None:
        return
    st.success(plain(result), icon=":material/check_circle:")
    _show_notes(result.notes)
    if result.campaign:
        is_ready = "screen" in result.added
        page, label = ("manage", "Get the evaluators' links") if is_ready else ("results", "See the results")
        st.page_link(
            f"pages/{page}.py", label=label, icon=":material/arrow_forward:", query_params={"campaign": result.campaign}
        )


def unused(name: str, taken: Sequence[str]) -> str:
    """A name to offer, so that a new file joins an old dataset only when that is asked for."""
    families = {one.partition("/")[0] for one in taken}
    return next(new for n in range(1, len(taken) + 2) if (new := name if n == 1 else f"{name} {n}") not in families)
