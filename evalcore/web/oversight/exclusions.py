"""Leaving an evaluator or a text out of the scores, and letting them back in."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.web.setup.previews import changes_made, made, preview
from evalcore.web.widgets import done, explained, plain


def show_exclusions(project: Project, campaign: str) -> None:
    st.write("What you exclude stays stored and can be counted again at any time. Your reason goes into the report.")
    what = st.segmented_control("Exclude", ["An evaluator", "A segment"], default="An evaluator", required=True)
    target: dict[str, str | None]
    with st.container(horizontal=True):
        if what == "An evaluator":
            names = project.progress(campaign, "evaluator")["evaluator"]
            target = {
                "evaluator": st.selectbox("Evaluator", names, index=None, width=320, key=f"excluded-{changes_made()}")
            }
        else:
            target = {
                "dataset": st.selectbox("Dataset", project.campaign_datasets(campaign), width=260),
                "segment": st.text_input(
                    "Segment",
                    width=200,
                    help="Its name, as the Judgments page shows it.",
                    key=f"segment-{changes_made()}",
                ).strip()
                or None,
                "model": st.text_input("Only this model's output", width=220, placeholder="All models").strip() or None,
            }
    reason = st.text_input("Reason for excluding", width=700)
    if st.button("Exclude"):
        with explained():
            project.exclude(campaign, reason, **target)
            made("It is excluded, and no longer counts in the scores.")
    elif target.get("evaluator") or target.get("segment"):
        preview(project, campaign, "exclude", {"reason": "A preview", **target})

    for row in project.exclusions(campaign).fillna("").to_dict("records"):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            target_name = row["evaluator"] or ", ".join(filter(None, (row["dataset"], row["segment"], row["model"])))
            st.markdown(f"**{plain(target_name)}**: {plain(row['reason'])}", width="stretch")
            if st.button("Count it again", key=f"lift-{row['exclusion']}"):
                with explained():
                    done(f"It counts again. {plain(project.lift_exclusion(campaign, row['exclusion']).summary)}")
