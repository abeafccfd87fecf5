"""One widget for each kind of setting. None of them validates: the settings themselves do."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.protocols.base import Json
from evalcore.text import as_heading
from evalcore.web.scheme.schema import Field

_LISTS = ("array", "mapping")
_MOST_CARDS = 20  # a list that may be longer is edited as a table
_MOST_LINES = 30  # a list that may be longer scrolls in its box
_LONGEST_LINE = 1000  # a text that may be longer gets several lines

_CHOICES = {
    "adaptive": "Handed out to suit the goal",
    "fixed": "Assigned in advance", "pool": "Handed out as people come", "permutation": "Permutation test",
    "wmt": "WMT's rank-sum test", "per_segment": "Mean penalty per segment", "per_word": "By the words marked",
    "source_words": "Per source word (MQM Core)", "output_words": "Per output word (MQM Core)",
}  # fmt: skip


def edit(field: Field, value: Any, key: str, unset: str | None = None) -> Any:
    """Draw a setting that starts at `value`, and return what it now holds. `unset` says what an empty number means."""
    if field.fields:
        st.markdown(f"**{field.label}**", help=field.help)
        if field.kind == "object":
            with st.container(border=True):
                return _record(field, value, key)
        return (_cards if field.most and field.most <= _MOST_CARDS else _table)(field, value, key)
    common: Json = {"label": field.label, "help": field.help, "key": key}
    if field.kind == "boolean":
        return st.toggle(value=bool(value), **common)
    if field.kind == "choice":
        options = [None] * field.optional + field.choices
        spoken = {option: field.labels.get(option or "") or _spoken(option) for option in options}
        return st.selectbox(
            options=options, index=options.index(value), format_func=spoken.__getitem__, width=320, **common
        )
    if field.kind in ("integer", "number"):
        return _number(field, value, common | {"placeholder": unset, "width": 320})
    return _text(field, value, common)


def _number(field: Field, value: Any, common: Json) -> Any:
    if field.kind == "number":
        value = None if value is None else float(value)
    if field.optional:  # only a box whose default is None can be emptied again
        st.session_state.setdefault(common["key"], value)
        value = None
    style: Json = {"step": 1} if field.kind == "integer" else {"step": 0.1, "format": "%g"}
    return st.number_input(value=value, **style, **common)


def _spoken(choice: str | None) -> str:
    return _CHOICES.get(choice or "") or as_heading(choice or "not set")


def _text(field: Field, value: Any, common: Json) -> Any:
    written = _write(field, value, "\n")
    if field.kind != "string":
        tall: Any = "content" if field.most and field.most <= _MOST_LINES else None
        typed = st.text_area(value=written, placeholder="One on each line", height=tall, **common)
    elif (field.most or 0) <= _LONGEST_LINE:
        typed = st.text_input(value=written, **common)
    else:
        typed = st.text_area(value=written, height="content", **common)
    return value if typed == written and value is not None else _read(field, typed, "\n")


def _write(field: Field, value: Any, separator: str) -> str:
    if field.kind == "mapping":
        return separator.join(f"{name} = {entry}".removesuffix(".0") for name, entry in (value or {}).items())
    return separator.join(map(str, value or ())) if field.kind == "array" else value or ""


def _read(field: Field, typed: str, separator: str) -> Any:
    if field.optional and not typed.strip():
        return None
    entries = [entry.strip() for entry in typed.split(separator) if entry.strip()]
    if field.kind == "mapping":
        return {name.strip(): entry.strip() for name, _, entry in (pair.partition("=") for pair in entries)}
    return entries if field.kind == "array" else typed.strip()


def _record(field: Field, value: Json, key: str) -> Json:
    """Short settings share a row, and wrap on a narrow screen."""
    wide = {name: inner.kind in _LISTS or (inner.most or 0) >= _LONGEST_LINE for name, inner in field.fields.items()}
    opens_wide = next(iter(wide.values()))
    edited: Json = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in sorted(wide, key=lambda name: (bool(field.fields[name].kinds), wide[name] != opens_wide)):
            inner = field.fields[name]
            if inner.kinds and edited["kind"] not in inner.kinds:
                edited[name] = value.get(name, inner.default) if edited["kind"] == value.get("kind") else inner.default
                continue
            with st.container(width=2000 if wide[name] else 220):
                edited[name] = edit(inner, value.get(name, inner.default), f"{key}.{name}")
    return edited


def _cards(field: Field, value: list[Json], key: str) -> list[Json]:
    # Each card keeps its number, so that removing one leaves the others' widgets alone. None is a removed card.
    if f"{key}-add" not in st.session_state:  # Streamlit has forgotten the widgets, so the cards start afresh too
        st.session_state[key] = list(value)
    cards: list[Json | None] = st.session_state[key]
    edited = []
    for number, card in enumerate(cards):
        if card is not None:
            with st.container(border=True):
                edited.append(_record(field, card, f"{key}.{number}"))
                st.button(
                    f"Remove this {field.noun}", key=f"{key}.{number}-remove", type="tertiary",
                    icon=":material/delete:", on_click=cards.__setitem__, args=(number, None),
                )  # fmt: skip
    st.button(f"Add a {field.noun}", key=f"{key}-add", icon=":material/add:", on_click=cards.append, args=({},))
    return edited


def _table(field: Field, value: list[Json], key: str) -> list[Json]:
    st.caption("Double-click a cell to change it. Add a row at the foot; to delete one, tick it and press Delete.")
    listed = {name: inner for name, inner in field.fields.items() if inner.kind in _LISTS}
    rows = [row | {name: _write(inner, row[name], "; ") for name, inner in listed.items()} for row in value]
    # A cell that was left alone keeps its value, even one with a semicolon in it.
    known = {(name, row[name]): old[name] for row, old in zip(rows, value, strict=True) for name in row}
    typed = st.data_editor(
        pd.DataFrame(rows, columns=list(field.fields)), key=key, num_rows="dynamic", hide_index=True, placeholder="",
        column_config={name: _column(inner) for name, inner in field.fields.items()},
    )  # fmt: skip

    def read(name: str, cell: Any) -> Any:
        if (name, cell) in known:
            return known[name, cell]
        return _read(field.fields[name], cell, ";") if isinstance(cell, str) else cell

    filled = [{str(name): read(str(name), cell) for name, cell in row.dropna().items()} for _, row in typed.iterrows()]
    # A row that was added and left empty is no entry.
    return [row for row in filled if any(cell != field.fields[name].default for name, cell in row.items())]


def _column(field: Field) -> Any:
    config = st.column_config
    if field.kind == "boolean":
        return config.CheckboxColumn(field.label, help=field.help, default=field.default)
    if field.kind == "choice":
        return config.SelectboxColumn(field.label, help=field.help, default=field.default, options=field.choices)
    if field.kind in ("integer", "number"):
        return config.NumberColumn(field.label, help=field.help, default=field.default)
    hint = {"array": ". Separate them with semicolons", "mapping": ". Write name = value; name = value"}
    width = 110 if field.kind in _LISTS else 175  # so that every column is in view
    return config.TextColumn(field.label, width=width, help=(field.help or field.label) + hint.get(field.kind, ""))
