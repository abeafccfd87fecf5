"""Who consented, who was screened out, and the parts of the qualification test that need no manager."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import listing
from evalcore.web import grid
from evalcore.web.downloads import download_table
from evalcore.web.widgets import done, explained, plain

_MOST_LISTED = 3000


def show_admissions(project: Project, campaign: str) -> None:
    steps = project.admissions(campaign)
    if steps.empty:
        st.info("Nobody has come this far yet. Each consent, questionnaire and marked test will be listed here.")
        return
    counts = steps.drop_duplicates(["evaluator", "step"], keep="last").groupby(["step", "outcome"]).size()
    for step, outcomes in counts.groupby(level="step"):
        tally = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.droplevel(0).items())
        st.write(f"**{str(step).capitalize()}:** {tally}.")
    shown = steps.drop(columns="wording").dropna(axis=1, how="all").iloc[::-1].head(_MOST_LISTED)
    grid.show(shown, "admissions", labels={"taken_at": "Time (UTC)", "score": "Test score"}, decimals=1)
    st.caption("The download also has the wording that each person was shown. Their answers are attributes in Results.")
    download_table(steps, f"{campaign} admissions")


def offer_key(project: Project, campaign: str) -> None:
    """The two ways to an answer key."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if st.button("Make or change the answer key", icon=":material/key:"):
            st.link_button("Open the answer key", project.key_link(campaign), type="primary")
        answered, screens = project.key_progress(campaign)
        if answered == screens or not (others := project.compatible_campaigns(campaign)):
            return
        source = st.selectbox("Or copy it from a campaign with the same texts", others, None, width=380)
        if st.button("Copy the key", disabled=source is None) and source:
            with explained():
                lacking = project.copy_key(campaign, source)
                done(f"Copied, but for segments {plain(listing(lacking))}." if lacking else "The key is complete.")


def explain_pass_mark(project: Project, campaign: str) -> None:
    mark, guessed = project.protocol(campaign).settings.qualification_mark, project.guessing_score(campaign)
    if mark is None:
        rule = "To admit candidates without waiting for you, set a pass mark under **Links and settings**."
    else:
        rule = f"Candidates who score {mark:g} or more are admitted at once, and the others are turned away."
    if guessed is None:
        st.caption(rule)
    elif mark is not None and mark <= guessed:
        st.warning(f"{rule} One in twenty random guessers would score {guessed:.0f}, so raise the pass mark.")
    else:
        st.caption(f"{rule} One in twenty random guessers would score {guessed:.0f}.")
