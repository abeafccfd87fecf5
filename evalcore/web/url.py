"""Widgets whose value lives in the URL under its plain name, so that a view can be shared or linked to."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVarTuple

import streamlit as st

from evalcore.errors import listing
from evalcore.web.widgets import explained, plain

Ts = TypeVarTuple("Ts")
_MORE = "More"
_RECORDED = "put_in_url"


def _linked(name: str, value: object, to_url: Callable[[Any], Sequence[str]], variant: str = "") -> dict[str, Any]:
    """The key and callback of a widget that shows `value`, which was read from the URL."""
    key = f"url-{name}{variant}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: put(name, to_url(st.session_state[key]))}


def put(name: str, values: Sequence[str]) -> None:
    st.query_params.pop("page", None)  # any other change starts a list again
    st.session_state.get(_RECORDED, {})[name] = list(values)
    _set({name: list(values)})


def _set(parameters: Mapping[str, list[str]]) -> None:
    for name, values in parameters.items():
        if not values:
            st.query_params.pop(name, None)
        elif st.query_params.get_all(name) != values:
            st.query_params[name] = values


def record_choices() -> Callable[[], None]:
    """Returns a function that sets again all that has been `put` since this call."""
    st.session_state[_RECORDED] = chosen = dict[str, list[str]]()
    return lambda: _set(chosen)


def one(label: str, name: str, options: Sequence[str], show: Callable[[str], str] = str, **style: Any) -> str:
    """The first option is the default."""
    value = st.query_params.get(name)
    if value is not None and value not in options:
        st.toast(plain(f"“{value}” is not among the choices for {label}, so {show(options[0])} is shown."))
        put(name, [])
    value = value if value in options else options[0]
    # A box keeps its old text while its value stays, and another campaign may have another label for that value.
    labels = "".join(map(show, options))
    linked = _linked(name, value, lambda chosen: [chosen] if chosen else [], str(hash(labels)))
    return str(st.selectbox(label, options, format_func=show, **linked, **style))


def several(
    label: str,
    name: str,
    options: Sequence[str] | None,
    placeholder: str,
    show: Callable[[str], str] = str,
    **style: Any,
) -> list[str]:
    """Without `options`, anything can be typed."""
    values = list(dict.fromkeys(st.query_params.get_all(name)))
    if options is not None and (unknown := [value for value in values if value not in options]):
        st.toast(plain(f"“{listing(unknown)}” is not among the choices for {label}, so it was removed."))
        values = [value for value in values if value in options]
        put(name, values)
    linked = _linked(name, values, list)
    return st.multiselect(
        label,
        options or values,
        format_func=show,
        placeholder=placeholder,
        accept_new_options=options is None,
        **linked,
        **style,
    )


def pills(label: str, name: str, options: Sequence[str], default: Sequence[str], **style: Any) -> list[str]:
    """With none named in the URL, `default` is chosen, and so follows the options as they change."""
    values = [value for value in st.query_params.get_all(name) if value in options] or list(default)
    linked = _linked(name, values, list, str(hash(tuple(options))))
    return list(st.pills(label, options, selection_mode="multi", **linked, **style) or default)


def linked_tabs(
    names: Sequence[str], more: Sequence[str] = (), default: str | None = None
) -> tuple[str, dict[str, Any]]:
    """The section that the URL names, and each section's tab. Those in `more` share the last.

    Streamlit's own binding reads the URL only when the app is first loaded.
    """
    opened, labels = st.query_params.get("tab", ""), [*names, *[_MORE] * bool(more)]
    opened = opened if opened in (*names, *more) else default or names[0]
    label = _MORE if opened in more else opened
    drawn = st.tabs(labels, **_linked("tab", label, lambda to: [more[0] if to == _MORE else to], "-".join(labels)))
    if opened in more:
        linked = _linked("tab", opened, lambda chosen: [chosen], str(more))
        drawn[-1].pills("Section", more, required=True, label_visibility="collapsed", **linked)
    return opened, dict(zip(names, drawn, strict=False)) | dict.fromkeys(more, drawn[-1])


def tabs(
    sections: Mapping[str, Callable[[*Ts], object]],
    *subject: *Ts,
    more: Mapping[str, Callable[[*Ts], object]] = {},
    default: str | None = None,
) -> None:
    """Computes and shows only the section that the URL names."""
    opened, places = linked_tabs(list(sections), list(more), default)
    with places[opened], explained():
        {**sections, **more}[opened](*subject)


def switch(label: str, name: str, help: str) -> bool:
    return st.toggle(label, help=help, **_linked(name, name in st.query_params, lambda on: ["yes"] * on))


def text(label: str, name: str, **style: Any) -> str:
    linked = _linked(name, st.query_params.get(name, ""), lambda typed: [typed] if typed else [])
    return str(st.text_input(label, **linked, **style))


def page_number() -> int:
    typed = st.query_params.get("page", "")
    return max(1, int(typed)) if typed.isdecimal() and len(typed) < 9 else 1


def pages(count: int) -> None:
    page = min(count, page_number())
    key = f"url-page-{page}"
    st.pagination(count, default=page, key=key, on_change=lambda: put("page", [str(st.session_state[key])]))
