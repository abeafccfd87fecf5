"""The Scorecard tab: pass or fail, the errors behind it, and the Excel file."""

from functools import partial

import pandas as pd
import streamlit as st

from evalcore.reports.keys import ERROR_KEYS
from evalcore.reports.scorecard.figures import Scorecard
from evalcore.text import as_heading
from evalcore.web import auth, grid, url
from evalcore.web.downloads import File, download_file
from evalcore.web.results.view import View, computed
from evalcore.web.widgets import done, explained, plain

_FIRST = ("result", "score", "low", "high", "per_1000", "penalty", "words")
_MOST_ROWS = 2000  # of errors by type
_LOOKS = {"pass": st.success, "fail": st.error, "undecided": st.info}
_ICONS = {"pass": ":material/check_circle:", "fail": ":material/cancel:", "undecided": ":material/hourglass_top:"}


def show(view: View) -> None:
    keys = ["model", *(key for key in view.keys if key not in ("model", "evaluator", *ERROR_KEYS))]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = url.one("Score each", "each", keys, as_heading, width=220)
        options = {"discards": view.query.discards, "originals": view.query.originals}
        if (staff := auth.staff()) and staff.role == "manager":
            _set_rule(view)
        make = partial(view.project.scorecard_file, view.campaigns, by, view.where, **options)
        download_file("Download for Excel", lambda: File((made := make()).name, made.data), key="scorecard")
    card = computed(view.project.scorecard, view.campaigns, by, view.where, **options)
    if card.verdict:
        _LOOKS[card.outcome](f"**{plain(card.verdict)}**", icon=_ICONS[card.outcome])
    else:
        st.info("Nothing passes or fails until a manager sets a pass mark.")
    _tables(view, card)


def _tables(view: View, card: Scorecard) -> None:
    def draw(table: pd.DataFrame, key: str) -> None:
        places = {str(name): 2 if (column % 1).any() else 0 for name, column in table.select_dtypes(float).items()}
        places |= dict.fromkeys(("score", "low", "high"), card.places) | {"per_1000": 1}
        grid.show(table, key, labels=card.labels, decimals=places, on_click=lambda row, _: view.open_judgments(row))

    # The answer comes first, as a narrow screen shows only the first columns.
    first = [name for name in (*card.keys, *_FIRST) if name in card.table]
    table = card.table[list(dict.fromkeys([*first, *card.table.columns]))]
    empty = [name for name in ("low", "high") if table[name].isna().all()] + ["note"] * (not table["note"].any())
    draw(view.named(table.drop(columns=empty)), "scorecard")
    st.caption(plain(" ".join([card.method, *(note for note in card.notes if note not in view.ranking.notes)])))
    if len(card.errors):
        st.markdown("**Errors by type**")
        draw(view.named(card.errors.head(_MOST_ROWS)), "scorecard-errors")
        more = f" These are the first {_MOST_ROWS:,} rows; the Excel file has all." * (len(card.errors) > _MOST_ROWS)
        st.caption(f"Click a row to read its errors.{more}")


def _set_rule(view: View) -> None:
    campaign = view.campaigns[0]
    settings = view.project.protocol(campaign).settings
    fields = type(settings).model_fields
    with st.popover("Pass mark", icon=":material/rule:"), st.form(f"pass-mark-{campaign}", border=False):
        key = f"pass-mark-{campaign}-{settings.pass_mark}"
        st.session_state.setdefault(key, settings.pass_mark)  # only a box whose default is None can be emptied
        meaning = fields["pass_mark"].description
        changes = {"pass_mark": st.number_input("Pass mark", value=None, step=0.5, format="%g", key=key, help=meaning)}
        if settings.has_critical:
            changes["critical_fails"] = st.checkbox("Any Critical error fails", settings.critical_fails)
        if st.form_submit_button("Save", type="primary"):
            with explained(lasting=True):
                view.project.update_settings(campaign, changes)
                done("The pass mark is saved.")
