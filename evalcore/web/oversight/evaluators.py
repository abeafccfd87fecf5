"""The live part of the Evaluators page."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.numbers import counted, fixed, p_value, rounded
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
    link = st.column_config.LinkColumn(
        "", display_text="Judgments", width=90, help="Read the judgments behind this row."
    )
    config: dict[str, Any] = {"evaluator": NAMES, **columns, "link": link}
    table = table.assign(**{name: _rounded(table[name], config[name]) for name in columns})
    st.dataframe(table.assign(link=links)[list(config)], hide_index=True, column_config=config, placeholder="", key=key)


def show_evaluators(project: Project, campaign: str) -> None:
    table = project.evaluator_quality(campaign)
    if not table["judgments"].any():
        st.info("Nobody has answered yet. The checks appear here as the judgments arrive.")
        return
    summary = project.quality_summary(campaign)
    {"warning": st.warning, "unchecked": st.info, "clear": st.success}[summary.state](plain(summary.sentence))

    measures = raw_measures(project.protocol(campaign))
    measure = measures[0]
    st.subheader("Each evaluator compared with the others", anchor=False)
    st.caption(
        "Harshness is how many points stricter someone is than the others who judged the same outputs. Being strict "
        "does no harm, so long as they judge each model about equally often. This page uses the evaluators' own "
        "answers, also where they have been adjudicated."
    )
    table["flags"] = table["flags"].mask(table["status"] == "excluded", "Excluded")
    columns = {
        "judgments": "Judgments",
        "mean": _number("Mean score", plain(f"{measure.label}: {measure.explanation}")),
        "harshness": _number("Harshness", "Above 0 means stricter than the others, and below 0 more lenient."),
        "correlation": _number(
            "Correlation with others",
            "Pearson's r with the others' mean score: 1 is full agreement, and 0 is chance.",
            2,
        ),
        "seconds": _number("Seconds each", "The median time that they were active on one judgment.", 0),
    }
    if table["flags"].fillna("").any():
        columns["flags"] = st.column_config.TextColumn("Flags", width="medium")
    _table(table, campaign, columns, "others")
    _show_checks(project, campaign, table)
    _show_agreement(project.agreement(campaign), {one.name: one.label for one in measures})
    download_table(project.evaluator_quality(campaign), "evaluators", key="evaluators")


def _show_checks(project: Project, campaign: str, table: pd.DataFrame) -> None:
    if table["damaged_pairs"].any() or table["repeats"].any():
        st.subheader("Attention checks", anchor=False)
        st.caption(
            "Some outputs are shown again on purpose. A damaged copy should be rated worse than its original, and an "
            "unchanged repeat about the same."
        )
        damaged = {
            "damage_test": "Damaged-copy test",
            "damaged_pairs": "Copies seen",
            "damage_drop": _number("Mean drop in score", "How much worse they rated a damaged copy than its original."),
            "damage_p": st.column_config.TextColumn(
                "p-value", help="From a one-sided paired t-test. 0.05 or less passes.", alignment="right"
            ),
        }
        repeated = {
            "repeats": "Repeats seen",
            "repeat_distance": _number("Mean difference on repeats", "Between their two scores for the same output."),
        }
        columns = (damaged if table["damaged_pairs"].any() else {}) | (repeated if table["repeats"].any() else {})
        purpose = (
            "control"
            if table["damaged_pairs"].any() or not table["calibration_distance"].notna().any()
            else "calibration"
        )
        _table(
            table.assign(
                damage_test=table["damage_test"].str.capitalize(),
                damage_p=table["damage_p"].map(lambda p: p_value(p, 3), na_action="ignore"),
            ),
            campaign,
            columns,
            "checks",
            purpose=purpose,
        )
    if not (calibration := project.calibration(campaign)).empty:
        st.subheader("Calibration", anchor=False)
        st.caption(
            "These are their ratings of the calibration pairs, beside the expected scores. No score is rescaled."
        )
        columns = {
            "measure": "Question",
            "mean": _number("Mean score given", "Over all calibration pairs."),
            "expected": _number("Mean score expected", "For the same pairs."),
            "distance": _number("Mean absolute error", "How far a rating is from its expected score, on average."),
            "drift": _number("Change on second showing", "The later rating of a pair minus the earlier one."),
        }
        _table(calibration, campaign, columns, "calibration", purpose="calibration")


def _show_agreement(agreement: pd.DataFrame, labels: dict[str, str]) -> None:
    st.subheader("Inter-annotator agreement", anchor=False)
    if agreement.empty:
        st.caption(
            "No output has been judged by two people yet. To measure agreement at little cost, a manager can set "
            "**Share judged by two people** to 10% in the campaign's settings."
        )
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
                interval = "" if pd.isna(low) else f"95% CI {fixed(low, 2)} to {fixed(high, 2)}, on "
                st.caption(f"{interval}{counted(items, 'item')}")
