"""Lays out the scheme editor: the texts, the protocol's own settings, translations and a preview."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence

import pandas as pd
import streamlit as st
from pydantic import ValidationError

from evalcore.formats import language_names
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.protocols.settings import Settings
from evalcore.web import annotation, widgets
from evalcore.web.scheme.fields import edit
from evalcore.web.scheme.schema import explain, fields_of

_TEXTS = ("title", "instructions")
_LANGUAGE = "en"  # its translation is the code of the interface's language


def scheme_editor(protocol: AnyProtocol, key: str, example: Sequence[Item] = (), hidden: Collection[str] = ()) -> Json:
    """The settings that the manager has changed. `example` holds the items of one screen, for the preview.

    Changes that cannot be used are explained here and returned too, so that saving refuses them and does not skip them.
    """
    fields = fields_of(protocol.settings_type)
    own = [name for name in fields if name not in Settings.model_fields and name not in hidden]
    before = protocol.settings.model_dump(include={*_TEXTS, *own, "wording"})
    # Another preset, or a saved change, starts the widgets afresh.
    shown = f"{key}.previewing"
    key += hashlib.sha256(json.dumps([protocol.name, before]).encode()).hexdigest()[:12]

    after: Json = {}
    texts, scheme, translation = st.tabs(["Instructions", "Questions and scoring", "Translation"])
    for tab, names in ((texts, _TEXTS), (scheme, own)):
        with tab:
            after |= {name: edit(fields[name], before[name], f"{key}.{name}") for name in names}
    if not own:
        scheme.caption("Nothing here can be changed after launch.")
    with translation:
        after["wording"] = _wording(protocol, f"{key}.wording")

    changes: Json = {name: value for name, value in after.items() if value != before[name]}
    try:
        settings: Settings = protocol.settings_type.model_validate(protocol.settings.model_dump() | changes)
    except ValidationError as error:
        for problem in error.errors()[:3]:
            st.error(widgets.plain(explain(problem, fields)), icon=":material/error:")
        return changes
    if example and st.toggle("Show what evaluators will see", key=shown):
        annotation.preview(type(protocol)(settings), example, f"{key}.preview")
        if settings.context:
            st.caption("Evaluators also see the neighbouring segments of the document, above and below this one.")
    return settings.model_dump(include=set(changes))


def _error_words(protocol: AnyProtocol) -> list[str]:
    """The names and descriptions of severities and error types. Translating them leaves the reports as they are."""
    form = protocol.form()
    names = [severity["name"] for severity in form.get("severities", ())]
    names += [part for kind in form.get("error_types", ()) for part in kind["name"].split("/", 1)]
    described = (*form.get("severities", ()), *form.get("error_types", ()))
    return [word for word in (*names, *(one["description"] for one in described)) if word]


def _wording(protocol: AnyProtocol, key: str) -> dict[str, str]:
    st.caption(
        "The buttons and messages on evaluators' screens, the commonest first. Type each in their language, or paste a "
        "column from a spreadsheet. Whatever you leave empty stays in English. Translate the title, instructions and "
        "questions in the other two tabs."
    )
    wording: dict[str, str] = protocol.settings.wording
    code = wording.get(_LANGUAGE)
    codes = list(dict.fromkeys([*language_names.common(), *filter(None, [code])]))
    english = list(dict.fromkeys([*annotation.interface_strings(protocol.name), *_error_words(protocol), *wording]))
    english.remove(_LANGUAGE)
    table = pd.DataFrame({"English": english, "Translation": [wording.get(string, "") for string in english]})
    columns = {name: st.column_config.TextColumn(width=300) for name in table.columns}
    typed = st.data_editor(
        table, key=key, hide_index=True, disabled=["English"], placeholder="", column_config=columns,
        height=560, row_height=66,  # rows as tall as this wrap their text
    )  # fmt: skip
    code = st.selectbox(
        "The language of your translation, for screen readers", codes, codes.index(code) if code else None,
        language_names.label, key=f"{key}-language", placeholder="English", width=360,
    )  # fmt: skip
    translated = {
        string: said for string, said in zip(english, typed["Translation"].fillna(""), strict=True) if said.strip()
    }
    for string, said in translated.items():
        if lost := [blank for blank in re.findall(r"\{\w+\}", string) if blank not in said]:
            st.warning(widgets.plain(f"Keep {' and '.join(lost)} in the translation of “{string}”: it is filled in."))
    return translated | ({_LANGUAGE: code} if code else {})
