"""What waits for a manager's decision."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.web.downloads import download_table
from evalcore.web.oversight.times import relative
from evalcore.web.results.judgments import show_judgments
from evalcore.web.setup.names import ask_evaluators
from evalcore.web.setup.previews import changes_made, offer
from evalcore.web.widgets import done, explained, plain

_PAGE = 20


def review_disagreements(project: Project, campaign: str) -> None:
    threshold = project.protocol(campaign).settings.disagreement
    if threshold is None:
        st.write("See the outputs on which evaluators are far apart, and keep or replace each of them.")
        measure = raw_measures(project.protocol(campaign))[0]
        st.caption(f"**{plain(measure.label)}:** {plain(measure.explanation)}")
        points = st.number_input("Their scores differ by more than", 0.0, value=None, step=1.0, format="%g", width=250)
        if st.button("Find them", disabled=not points, help="You can change this under Links and settings"):
            with explained():
                project.update_settings(campaign, {"disagreement": points})
                st.rerun()
        return
    queue = project.disagreements(campaign)
    if queue.empty:
        st.success(f"Nothing to review: no output's scores differ by more than {threshold:g} points.")
        return
    st.write(f"Outputs on which evaluators differ by more than {threshold:g} points: **{len(queue):,}**. The widest:")
    row = queue.to_dict("records")[0]
    show_judgments(project, campaign, {name: row[name] for name in ("dataset", "segment", "model")})
    with st.container(horizontal=True), explained():
        if st.button("Keep them", key=f"keep-{row['item']}", help="Every judgment counts, averaged"):
            project.keep_item(campaign, row["item"])
            done("Kept.")
        if st.button(
            "Discard and replace", key=f"drop-{row['item']}", help="For all models, with an input from the reserve"
        ):
            reason = f"Evaluators differed by {row['difference']:.0f} points"
            replaced = project.replace_segment(campaign, row["segment"], reason, row["dataset"])
            done("Replaced from the reserve." if replaced else "Discarded. The reserve had nothing to replace it with.")


def review_gap_answers(project: Project, campaign: str) -> None:
    st.write(
        "These answers were not the missing word. Accept a synonym or a misspelling, and it counts in a second rate; "
        "the strict rate stays as it is. You are not told which hint anyone had."
    )
    answers = project.gap_answers(campaign)
    revisit = st.toggle("Show those already decided")
    waiting = answers[answers["accepted"].notna() == revisit]
    if waiting.empty:
        st.success("Nothing is decided yet." if revisit else "Nothing is waiting.")
        return
    pages = -(-len(waiting) // _PAGE)
    page = st.number_input("Page", 1, pages, width=160) if revisit and pages > 1 else 1
    shown = waiting.fillna({"sentence": ""})[(page - 1) * _PAGE : page * _PAGE]
    with st.form("gap-answers", border=False):
        decisions = []
        for key, answer, times, sentence, accepted in shown.itertuples(index=False):
            label = f"**{plain(answer)}** for **{plain(key)}** (given {times:,}×)  \n:gray[{plain(sentence)}]"
            ticked = st.checkbox(label, revisit and bool(accepted), key=repr((campaign, revisit, key, answer)))
            decisions.append((key, answer, ticked))
        st.caption(f"{len(decisions)} of {len(waiting):,}, the commonest first.")
        if st.form_submit_button("Accept the ticked ones, and reject the rest", type="primary"):
            with explained():
                project.decide_gap_answers(campaign, decisions)
                done("Saved.")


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
    if st.button("Make or change the answer key", icon=":material/key:"):
        st.link_button("Open the key", project.key_link(campaign), type="primary")
    ranking = project.candidates(campaign)
    percent = {
        name: st.column_config.NumberColumn(label, format="%.0f", help="100 is the same as your key")
        for name, label in {"score": "Score", "position": "Position", "type": "Type", "severity": "Severity"}.items()
    }
    labels = {"evaluator": "Candidate", "status": "Status", "answered": "Answered", "screens": "Of"}
    ranking["status"] = ranking["status"].replace({"active": "admitted", "turned_down": "turned down"})
    st.dataframe(ranking, hide_index=True, column_config=labels | percent, placeholder="")
    with st.expander("Their marks and reasons"):
        labels = {"evaluator": "Candidate", "segment": "Segment", "text": "Words", "marked": "They marked"}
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
        label, outcome = "Admit them, and share out the work", "Admitted. Their own links now lead to the campaign."
        offer(project, campaign, label, outcome, "admit", {"candidates": chosen} if chosen else None)
    with declining:
        undecided = ranking["evaluator"][ranking["status"] == "candidate"]
        chosen = st.multiselect("Turn down", undecided, key=f"declined-{changes_made()}")
        outcome = "Turned down. Their links now say so, and you can still admit them."
        offer(project, campaign, "Turn them down", outcome, "turn_down", {"candidates": chosen} if chosen else None)


def review_post_edits(project: Project, campaign: str) -> None:
    st.write(
        "Have other people rate the finished texts, without knowing who made them or how. This starts a rating "
        "campaign on the texts finished so far."
    )
    name = st.text_input("Name of the new campaign", f"{campaign}, review", width=420)
    names = ask_evaluators(project, "Reviewers")
    if st.button("Start the review", type="primary", disabled=not names):
        with explained():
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
