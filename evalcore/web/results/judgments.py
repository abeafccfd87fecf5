"""The Judgments page: a searchable, paged list of outputs with what each evaluator said."""

from math import ceil

import pandas as pd
import streamlit as st

from evalcore.protocols.base import AnyProtocol
from evalcore.web import url
from evalcore.web.results import cards
from evalcore.web.results.view import View, computed

_PAGE_SIZE = 15
_TO_THE_TOP = "document.querySelector('h1').scrollIntoView({block: 'end'})"
_ORDERS = {"segment": "In the dataset's order", "worst": "Worst first", "best": "Best first"}


def _draw(table: pd.DataFrame, protocol: AnyProtocol) -> None:
    st.html(cards.STYLE)
    for _, rows in table.groupby("position"):
        st.html(cards.card(rows.to_dict("records"), protocol))


def show(view: View) -> None:
    with st.container(horizontal=True):
        search = url.text(
            "Search", "search", placeholder="Words in a text or a comment", icon=":material/search:", width=420
        )
        order = url.one("Order", "order", list(_ORDERS), _ORDERS.__getitem__, width=280)
    page = url.page_number()
    table = computed(
        view.project.judgments, view.campaigns, view.where, search,
        order=order, measure=view.measure.name, page=page, page_size=_PAGE_SIZE, colleagues=True,
        originals=view.query.originals,
    )  # fmt: skip
    if table.empty and page > 1:
        url.put("page", [])
        st.rerun()
    if table.empty:
        narrowed = "No judgment matches. Try other words, or remove one of the **Filters**."
        st.info(
            narrowed if search or view.where else "Nobody has judged anything yet. Each judgment will be listed here."
        )
        return
    outputs, start = table.attrs["outputs"], (page - 1) * _PAGE_SIZE
    others = " A dashed box is a judgment of the same output that your filters leave out." * (
        not table["matches"].all()
    )
    st.caption(f"Outputs {start + 1:,} to {min(outputs, start + _PAGE_SIZE):,} of {outputs:,}.{others}")
    _draw(table, view.protocol)
    if st.session_state.get("page-read", page) != page:  # the control is at the foot of the list
        st.html(f"<script data-page={page}>{_TO_THE_TOP}</script>", unsafe_allow_javascript=True)
    st.session_state["page-read"] = page
    if outputs > _PAGE_SIZE:
        url.pages(ceil(outputs / _PAGE_SIZE))
