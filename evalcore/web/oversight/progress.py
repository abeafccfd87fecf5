"""The live part of the Progress page."""

from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.formats import language_names
from evalcore.numbers import counted
from evalcore.web import auth
from evalcore.web.downloads import download_table
from evalcore.web.oversight.rounds import link, show_round, show_totals
from evalcore.web.oversight.times import relative
from evalcore.web.widgets import leave_for

NAMES = st.column_config.TextColumn("Evaluator", pinned=True)  # in view while a phone scrolls the table
_COLUMNS: dict[str, Any] = {
    "campaign": "Campaign", "language": "Language", "evaluator": NAMES, "state": "State",
    "share": st.column_config.ProgressColumn("Progress", format="%d%%", min_value=0, max_value=100),
    "judgments": "Judgments", "pace": st.column_config.NumberColumn("Median seconds per judgment", format="%.0f"),
    "last_activity": "Last active", "expected_finish": "Expected finish",
}  # fmt: skip
_STATES = {
    "working": "Working", "waiting": "Candidate", "held": "Waiting for work", "paused": "Paused",
    "finished": "Finished", "no_work": "No work assigned", "closed": "Did not finish", "dropped_out": "Dropped out",
    "excluded": "Excluded", "removed": "Left", "turned_down": "Turned down", "screened_out": "Screened out",
    "declined": "Did not consent",
}  # fmt: skip


def show_table(table: pd.DataFrame, key: str) -> None:
    shown = table.assign(
        share=(100 * table["done"] // table["total"].clip(lower=1)).where(table.get("has_share", table["total"] > 0)),
        judgments=[f"{done:,} of {total:,}" for done, total in zip(table["done"], table["total"], strict=True)],
        last_activity=table["last_activity"].map(relative),
        expected_finish=table["expected_finish"].map(relative),
    )
    shown["judgments"] = shown["judgments"].where(shown["share"].notna(), table["done"].map("{:,}".format))
    if "language" in shown:
        shown["language"] = shown["language"].map(language_names.label)
    columns = [name for name in _COLUMNS if name in shown and name != "share"]
    columns.insert(1, "share")  # a phone has room for two columns
    st.dataframe(shown[columns], hide_index=True, column_config=_COLUMNS, placeholder="", key=key)


def show_open(project: Project) -> None:
    rounds = project.overview()
    if not rounds:
        st.info("No round is open. This is the latest campaign, and **All campaigns** has the others.")
        rounds = project.overview(project.campaigns()["campaign"].iloc[0])
    if len(rounds) > 1:
        show_totals(rounds)
    for one in rounds:
        show_round(project, one, with_link=len(rounds) > 1 or one.imported)
    if len(rounds) == 1 and not rounds[0].imported:
        show_evaluators(project, rounds[0].campaign)
        link("progress", "Time sheet", campaign=rounds[0].campaign, tab="Time sheet")
    identity = auth.staff()
    if identity and identity.role == "manager" and all(one.effort.cost_spent is None for one in rounds):
        link("team", "Set people's pay rates to see what the work costs", tab="People")


def show_evaluators(project: Project, campaign: str) -> None:
    languages, people = project.progress(campaign), project.progress(campaign, "evaluator")
    if len(languages) > 1:
        show_table(languages, "languages")
    if people.empty:
        st.info("Nobody has joined yet.")
        return
    if waiting := languages["unassigned"].sum():
        st.caption(f"{counted(waiting, 'judgment')} {'has' if waiting == 1 else 'have'} not been given to anyone yet.")
    # A bar needs a share that is known and still theirs: a drop-out has done all that they were left with.
    is_dealt = project.protocol(campaign).settings.assignment == "fixed"
    sharing = people["state"].isin(["working", "paused", "closed"]) & is_dealt
    states = (
        people["state"]
        .map(_STATES)
        .mask((people["state"] == "working") & people["last_activity"].isna(), "Not started")
    )
    show_table(people.assign(state=states, has_share=(sharing | people["finished"]) & (people["total"] > 0)), "people")
    st.caption("These are the judgments that count. Practice, checks and excluded work are on the time sheet.")


def show_all(project: Project) -> None:
    campaigns = project.campaigns()
    if chosen := st.selectbox("Open a campaign", campaigns["campaign"], None, placeholder="Choose one", width=420):
        leave_for("progress?" + urlencode({"campaign": chosen}))
    tables = [
        project.progress(name).assign(campaign=name, state=state.capitalize())
        for name, state in zip(campaigns["campaign"], campaigns["state"], strict=True)
        if state != "archived"
    ]
    if tables:
        show_table(pd.concat(tables, ignore_index=True).drop(columns="pace"), "campaigns")
    else:
        st.info("Every campaign is archived.")


def show_timesheet(project: Project, campaign: str) -> None:
    st.caption(
        "Use this for payment. It counts everything that people did, and only the time in which they were active."
    )
    sheet, moment = project.timesheet(campaign), "D MMM YYYY, HH:mm"
    labels: dict[str, Any] = {
        "evaluator": NAMES, "screens": "Screens", "items": "Items", "finished": "Finished",
        "outcome": "Outcome", "code": "Code earned", "excluded": "Excluded", "participant": "Joined as",
        "active_minutes": st.column_config.NumberColumn("Active minutes", format="%.1f"),
        "first_activity": st.column_config.DatetimeColumn("First active (UTC)", format=moment),
        "last_activity": st.column_config.DatetimeColumn("Last active (UTC)", format=moment),
    }  # fmt: skip
    shown = sheet.dropna(axis="columns", how="all").assign(outcome=sheet["outcome"].map(str.capitalize))
    settings = project.protocol(campaign).settings
    if not (settings.completion_code or settings.join_limit):
        labels["code"] = None
    st.dataframe(shown, hide_index=True, column_config=labels, placeholder="", key="timesheet")
    download_table(sheet, "timesheet", key="download-timesheet")


def show_levels(project: Project) -> None:
    levels = project.levels()
    if levels.empty:
        st.info(
            "Levels say how thoroughly a language has been evaluated. Only rating, gap filling and post-editing "
            "campaigns have them, and there is none of those yet."
        )
        return
    st.caption(
        "Levels say how thoroughly each language has been evaluated. Bronze is the smallest rating or gap-filling "
        "study that gives a meaningful result, silver has more evaluators, and gold is a post-editing study."
    )
    levels["reached"] = levels["reached"].fillna("none yet").astype(str).str.capitalize()
    levels["next"] = levels["next"].fillna("").astype(str).str.capitalize()
    levels["language"] = levels["language"].map(language_names.label)
    labels = {"campaign": "Campaign", "reached": "Level reached", "next": "Next level", "missing": "Still needs"}
    shown = levels[[*labels, "language"]]
    st.dataframe(shown, hide_index=True, column_config=_COLUMNS | labels, placeholder="", key="levels")
