"""A card for each round, on which everything that needs a manager leads to its remedy."""

from datetime import date
from typing import NamedTuple

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.monitoring.concerns import Concern, Kind
from evalcore.campaigns.monitoring.effort import money
from evalcore.campaigns.monitoring.overview import Round
from evalcore.formats.table_writers import file_name
from evalcore.numbers import about, duration
from evalcore.store.session import now
from evalcore.web import auth
from evalcore.web.downloads import File, download_file
from evalcore.web.oversight.times import relative
from evalcore.web.widgets import done, explained, plain


class _Remedy(NamedTuple):
    icon: str
    label: str
    page: str
    tab: str | None = None


_REMEDIES: dict[Kind, _Remedy] = {
    "late": _Remedy("schedule", "Add evaluators", "manage", "People"),
    "stalled": _Remedy("hourglass_pause", "Reassign their work", "manage", "People"),
    "idle": _Remedy("hourglass_pause", "Send the links again", "manage", "Links"),
    "unstaffed": _Remedy("group_add", "Add evaluators", "manage", "People"),
    "complete": _Remedy("task_alt", "Close the round", "manage"),
    "quality": _Remedy("flag", "See the checks", "evaluators"),
    "qualification": _Remedy("key", "Open the qualification test", "review", "Qualification test"),
    "disagreements": _Remedy("rule", "Review them", "review", "Adjudication"),
    "gaps": _Remedy("rule", "Review them", "review", "Synonyms and misspellings"),
}
_OUTCOMES = {"pass": ":green[:material/check_circle:]", "fail": ":red[:material/cancel:]"}
_FINISH = "This assumes the pace of the last half hour or, after a pause, the pace since the start."
_STOPPED = {"paused": "Paused", "closed": "Closed early", "archived": "Closed early"}


def show_round(project: Project, one: Round, *, with_link: bool = True) -> None:
    is_manager = bool((identity := auth.staff()) and identity.role == "manager")
    key = one.campaign.encode().hex()
    with st.container(border=True, key=f"round-{key}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(one.campaign), anchor=False, width="content")
            st.caption(" · ".join(map(plain, _about(one))), width="content")
        if not one.imported:
            st.progress(one.done / one.total if one.total else 1.0)
        with st.container(horizontal=True):
            for label, value, meaning in _figures(one):
                st.metric(label, value, width="content", help=meaning or None)
        with _line():
            icon = _OUTCOMES.get(one.verdict.outcome or "", ":material/balance:")
            st.markdown(f"{icon} {plain(one.verdict.text)}", width="content")
            link("releases" if one.verdict.source == "gate" else "results", "See the results", campaign=one.campaign)
        for concern in one.concerns:
            _show_concern(one, concern, is_manager)
        if one.effort.caveat:
            with _line():
                st.markdown(f":material/payments: {one.effort.caveat}", width="content")
                link("team", "Set pay rates", tab="People")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _summary_buttons(project, one, key)
            if is_manager and one.state in ("open", "paused"):
                _deadline_button(project, one, key)
            if with_link:
                link("progress", "Progress by evaluator", campaign=one.campaign)


def show_totals(rounds: list[Round]) -> None:
    """All the rounds in a sentence or two."""
    efforts = [one.effort for one in rounds]
    spent, left = sum(one.hours_spent for one in efforts), sum(one.hours_left for one in efforts)
    said = f"These {len(rounds)} rounds have taken {duration(spent)} of work so far, with {about(left)} to come."
    if paid := [one.cost_spent for one in efforts if one.cost_spent is not None]:
        due = sum(one.cost_left or 0 for one in efforts)
        said += f" The people who have a pay rate have cost {money(sum(paid))}"
        said += f", with about {money(due)} to come." if due else "."
    st.write(said)


def _about(one: Round) -> list[str]:
    state = "Imported" if one.imported else one.state.capitalize()
    active = [f"Last active {relative(one.last_activity)}"] if one.last_activity and not one.imported else []
    return [one.method, state, *active]


def _figures(one: Round) -> list[tuple[str, str, str]]:
    if one.imported:
        return [("Judgments", f"{one.done:,}", "")]
    effort, pay = one.effort, "This is active time at each person's pay rate. Viewers never see it."
    figures = [
        ("Judgments done", f"{one.done:,} of {one.total:,}", "Practice, checks and excluded work are not counted."),
        ("Time so far", duration(effort.hours_spent), "This is everyone's active time, as on the time sheet."),
    ]
    if effort.hours_left:
        figures.append(("Time to come", duration(effort.hours_left), effort.pace.sentence))
    if effort.cost_spent is not None:
        figures.append(("Cost so far", money(effort.cost_spent), pay))
    if effort.cost_spent is not None and effort.hours_left:
        figures.append(("Cost to come", "Not known" if effort.cost_left is None else money(effort.cost_left), pay))
    if one.done < one.total:
        finish = _STOPPED.get(one.state) or relative(one.expected_finish).capitalize() or "Not known yet"
        figures.append(("Expected finish", finish, _FINISH))
        if one.deadline and one.state in ("open", "paused"):
            figures.append(
                ("Deadline", f"{one.deadline.day} {one.deadline:%b %Y}", "It is the end of that day, in UTC.")
            )
    return figures


def _show_concern(one: Round, concern: Concern, is_manager: bool) -> None:
    remedy = _REMEDIES[concern.kind]
    colour = "green" if concern.kind == "complete" else "orange"
    with _line():
        st.markdown(f":{colour}[:material/{remedy.icon}:] {plain(concern.sentence)}", width="content")
        if is_manager or remedy.page == "evaluators":
            who = concern.evaluators[0] if concern.kind == "stalled" else None
            link(remedy.page, remedy.label, campaign=one.campaign, tab=remedy.tab, evaluator=who)


def _line() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall")


def link(page: str, label: str, **view: str | None) -> None:
    chosen = {name: value for name, value in view.items() if value is not None}
    st.page_link(
        f"pages/{page}.py", label=label, icon=":material/arrow_forward:", icon_position="right", query_params=chosen
    )


def _summary_buttons(project: Project, one: Round, key: str) -> None:
    def summary(cost: bool) -> File:
        return File(file_name(f"{one.campaign} summary") + ".html", project.summary(one.campaign, cost=cost).encode())

    meaning = "One page to send or print, with the verdict and the scores. It names no evaluator."
    download_file("One-page summary", lambda: summary(False), key=f"summary-{key}", help=meaning)
    if one.effort.cost_spent is not None:
        download_file("Summary with cost", lambda: summary(True), key=f"costed-{key}", help=meaning)


def _deadline_button(project: Project, one: Round, key: str) -> None:
    label, key = "Change the deadline" if one.deadline else "Set a deadline", f"deadline-{key}-{one.deadline}"
    with st.popover(label, icon=":material/event:", key=key), st.form(f"{key}-form", border=False, width=300):
        earliest = min(filter(None, [one.deadline, now().date()]))
        with st.container(horizontal=True, vertical_alignment="bottom"):  # the calendar covers what is below it
            day = st.date_input("Last day for the work", one.deadline, earliest, date(earliest.year + 50, 1, 1))
            saving = st.form_submit_button("Save", type="primary")
        st.caption("This page warns you when the round falls behind. A deadline never closes the round.")
        with explained(lasting=True):
            if saving or (one.deadline and st.form_submit_button("Remove the deadline")):
                project.set_deadline(one.campaign, day if saving else None)
                done("The deadline is set." if saving and day else "The round has no deadline.")
