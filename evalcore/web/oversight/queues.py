"""What waits for a manager's decision."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.numbers import counted
from evalcore.web.downloads import download_table
from evalcore.web.oversight.admissions import explain_pass_mark, offer_key
from evalcore.web.oversight.times import relative
from evalcore.web.setup.names import ask_evaluators
from evalcore.web.setup.previews import changes_made, offer
from evalcore.web.widgets import done, explained, plain

_PAGE = 20
_MARKS = {"score": "Score", "position": "Span match (F1)", "type": "Type match (F1)", "severity": "Severity match (F1)"}


def review_gap_answers(project: Project, campaign: str) -> None:
    st.write(
        "These answers were not the missing word. If you accept one as a synonym or a misspelling, it counts towards "
        "the score **With accepted synonyms**, and the exact-match score stays as it is. So that you decide blind, the "
        "model that gave the hint is not shown."
    )
    answers = project.gap_answers(campaign)
    revisit = st.toggle("Show those already decided")
    waiting = answers[answers["accepted"].notna() == revisit]
    if waiting.empty:
        st.success("You have not decided on any answer yet." if revisit else "No answer is waiting for a decision.")
        return
    pages = -(-len(waiting) // _PAGE)
    page = st.number_input("Page", 1, pages, width=160) if revisit and pages > 1 else 1
    shown = waiting.fillna({"sentence": ""})[(page - 1) * _PAGE : page * _PAGE]
    with st.form("gap-answers", border=False):
        decisions = []
        for key, answer, times, sentence, accepted in shown.itertuples(index=False):
            label = (
                f"**{plain(answer)}** for **{plain(key)}** (given {counted(times, 'time')})  \n:gray[{plain(sentence)}]"
            )
            ticked = st.checkbox(label, revisit and bool(accepted), key=repr((campaign, revisit, key, answer)))
            decisions.append((key, answer, ticked))
        st.caption(f"This page shows {len(decisions)} of {len(waiting):,}, with the commonest first.")
        if st.form_submit_button("Accept the ticked ones, and reject the rest", type="primary"):
            with explained():
                project.decide_gap_answers(campaign, decisions)
                done("Your decisions are saved.")


def review_candidates(project: Project, campaign: str) -> None:
    st.write(
        "First answer the practice and test screens yourself. Candidates practise against your answers, and their test "
        "is scored against them. They can start once your key is complete."
    )
    answered, screens = project.key_progress(campaign)
    if answered == screens:
        st.success("Your answer key is complete, so candidates can start.", icon=":material/key:")
    else:
        st.warning(f"Your answer key has {answered} of its {screens} screens. Candidates are waiting for the rest.")
    offer_key(project, campaign)
    explain_pass_mark(project, campaign)
    ranking = project.candidates(campaign)
    percent = {
        name: st.column_config.NumberColumn(label, format="%.0f", help="100 means the same as your answer key.")
        for name, label in _MARKS.items()
    }
    labels = {"evaluator": "Candidate", "status": "Status", "answered": "Answered", "screens": "Test screens"}
    ranking["status"] = ranking["status"].replace({"active": "admitted", "turned_down": "turned down"})
    st.dataframe(ranking, hide_index=True, column_config=labels | percent, placeholder="")
    with st.expander("The errors that candidates marked, and their reasons"):
        labels = {"evaluator": "Candidate", "segment": "Segment", "text": "Marked words", "marked": "They marked"}
        errors = project.candidate_errors(campaign)
        st.dataframe(
            errors,
            hide_index=True,
            column_config=labels | {"key": "Your key", "reason": "Their reason"},
            placeholder="",
        )
    admitting, declining = st.columns(2, gap="large")
    with admitting:
        undecided = ranking["evaluator"][ranking["status"].isin(["candidate", "turned down"])]
        chosen: list[str] = st.multiselect("Admit", undecided, key=f"admitted-{changes_made()}")
        label, outcome = (
            "Admit them, and share out the work",
            "They are admitted, and their own links now lead to the campaign.",
        )
        offer(project, campaign, label, outcome, "admit", {"candidates": chosen} if chosen else None)
    with declining:
        undecided = ranking["evaluator"][ranking["status"] == "candidate"]
        chosen = st.multiselect("Turn down", undecided, key=f"declined-{changes_made()}")
        outcome = "They are turned down, and their links now say so. You can still admit them."
        offer(project, campaign, "Turn them down", outcome, "turn_down", {"candidates": chosen} if chosen else None)


def review_post_edits(project: Project, campaign: str) -> None:
    st.write(
        "Have other people rate the finished texts, without knowing who made them or how. This starts a rating "
        "campaign on the texts finished so far."
    )
    name = st.text_input("Name of the new campaign", f"{campaign}, review", width=420)
    fields, button, listed = st.container(), st.container(), st.container()
    with fields:
        names = ask_evaluators(project, "Reviewers", listed_in=listed)
    if button.button("Start the review", type="primary"):
        with button, explained():
            project.review_post_edits(campaign, name, names)
            st.switch_page("pages/manage.py", query_params={"campaign": name})


def read_comments(project: Project, campaign: str) -> None:
    comments = project.comments(campaign)
    if comments.empty:
        st.info("Nobody has left a comment.")
        return
    for name, occasion, comment, at in comments.head(200).itertuples(index=False):
        with st.container(border=True):
            st.caption(f"{plain(name)} · {'on skipping an input · ' * (occasion == 'skipped')}{relative(at)}")
            st.text(comment)
    download_table(comments, "comments", key="comments")
