"""The live part of the Evaluators page."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.numbers import counted, fixed, rounded
from evalcore.web.downloads import download_table
from evalcore.web.oversight.progress import NAMES
from evalcore.web.widgets import judgments_url, plain


def _number(label: str, meaning: str, places: int = 1) -> object:
    return st.column_config.NumberColumn(label, help=meaning, format=f"%.{places}f")


def _rounded(column: "pd.Series[Any]", config: Any) -> "pd.Series[Any]":
    """To the decimals of its format, by the rule that every other table follows."""
    places = isinstance(config, dict) and re.fullmatch(r"%\.(\d)f", config["type_config"].get("format") or "")
    return column.map(lambda value: rounded(value, int(places[1]))) if places else column


def _table(table: pd.DataFrame, campaign: str, columns: dict[str, object], key: str, **filters: str) -> None:
    """Each row leads to the judgments behind it."""
    links = [judgments_url(campaign, {"evaluator": name, **filters}) for name in table["evaluator"]]
    link = st.column_config.LinkColumn("", display_text="Read", width=60, help="The judgments behind this row")
    config: dict[str, Any] = {"evaluator": NAMES, **columns, "link": link}
    table = table.assign(**{name: _rounded(table[name], config[name]) for name in columns})
    st.dataframe(table.assign(link=links)[list(config)], hide_index=True, column_config=config, placeholder="", key=key)


def show_evaluators(project: Project, campaign: str) -> None:
    table = project.evaluator_quality(campaign)
    if not table["judgments"].any():
        st.info("Nobody has answered yet. This page fills as they do.")
        return
    summary = project.quality_summary(campaign)
    {"warning": st.warning, "unchecked": st.info, "clear": st.success}[summary.state](plain(summary.sentence))

    measures = raw_measures(project.protocol(campaign))
    measure = measures[0]
    st.subheader("Against the others", anchor=False)
    st.caption(
        "Harshness is how many points stricter someone is than the others on the very same items. Being strict is no "
        "fault, so long as they judge each model about equally often."
    )
    table["flags"] = table["flags"].mask(table["status"] == "excluded", "Excluded")
    columns = {
        "judgments": "Judgments",
        "mean": _number("Mean", plain(f"{measure.label}: {measure.explanation}")),
        "harshness": _number("Harshness", "Above 0 is stricter than the others, and below 0 more lenient"),
        "correlation": _number(
            "Correlation with others", "1 is full agreement on which texts are better, and 0 is chance", 2
        ),
        "seconds": _number("Seconds each", "The median active time for a judgment", 0),
    }
    if table["flags"].fillna("").any():
        columns["flags"] = st.column_config.TextColumn("Flags", width="medium")
    _table(table, campaign, columns, "others")
    _show_checks(project, campaign, table)
    _show_agreement(project.agreement(campaign), {one.name: one.label for one in measures})
    download_table(project.evaluator_quality(campaign), "evaluators", key="evaluators")


def _show_checks(project: Project, campaign: str, table: pd.DataFrame) -> None:
    if table["damaged_pairs"].any() or table["repeats"].any():
        st.subheader("Hidden checks", anchor=False)
        st.caption("Some texts come back damaged, and should be rated worse. Others come back unchanged.")
        damaged = {
            "damage_test": "Damage test",
            "damaged_pairs": "Damaged copies",
            "damage_drop": _number("Rated worse by", "The mean drop from an original to its damaged copy"),
            "damage_p": _number("p-value", "A one-sided paired t-test; 0.05 or less passes", 3),
        }
        repeated = {
            "repeats": "Repeats",
            "repeat_distance": _number("Differs from self by", "The mean difference between two showings"),
        }
        columns = (damaged if table["damaged_pairs"].any() else {}) | (repeated if table["repeats"].any() else {})
        purpose = (
            "control"
            if table["damaged_pairs"].any() or not table["calibration_distance"].notna().any()
            else "calibration"
        )
        _table(
            table.assign(damage_test=table["damage_test"].str.capitalize()),
            campaign,
            columns,
            "checks",
            purpose=purpose,
        )
    if not (calibration := project.calibration(campaign)).empty:
        st.subheader("Calibration", anchor=False)
        st.caption("The pairs that you wrote, against the scores that you expected. No score is rescaled.")
        columns = {
            "measure": "Question",
            "mean": _number("Their mean", "Over all calibration pairs"),
            "expected": _number("Expected", "Your mean for the same pairs"),
            "distance": _number("Off by", "The mean distance from each expected score"),
            "drift": _number("Change on second showing", "The later rating minus the earlier"),
        }
        _table(calibration, campaign, columns, "calibration", purpose="calibration")


def _show_agreement(agreement: pd.DataFrame, labels: dict[str, str]) -> None:
    st.subheader("Agreement", anchor=False)
    if agreement.empty:
        st.caption("No item has been judged by two people yet.")
        return
    overlap = " Span overlap is the share of one person's marked text that another marked too."
    st.caption(
        "Krippendorff's alpha is 1 when evaluators give the same scores, and 0 when they agree no more than chance."
        + overlap * bool((agreement["statistic"] == "Span overlap").any())
    )
    with st.container(horizontal=True, gap="medium"):
        for measure, statistic, value, low, high, items in agreement.itertuples(index=False):
            with st.container(width="content", gap=None):
                st.metric(
                    plain(f"{statistic}: {labels.get(measure, measure)}"), None if pd.isna(value) else fixed(value, 2)
                )
                interval = "" if pd.isna(low) else f"95% CI {fixed(low, 2)} to {fixed(high, 2)}, "
                st.caption(f"{interval}{counted(items, 'item')}")
