"""Sending a campaign to a judge: first what it costs, then the run, then what came of it."""

from functools import partial

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.judges import endpoints
from evalcore.judges.costs import Cost
from evalcore.judges.rubrics import RUBRICS
from evalcore.numbers import counted
from evalcore.web import grid, widgets
from evalcore.web.downloads import download_table
from evalcore.web.judge import jobs
from evalcore.web.widgets import plain

_TRIAL = 100
_MOST_LISTED = 2000


def show(project: Project, campaign: str) -> None:
    if project.protocol(campaign).name not in RUBRICS:
        st.info("A model can judge rating, MQM, ESA and pairwise campaigns. Imported scores can still be audited here.")
        return
    job = jobs.latest.get(campaign)
    if job and job.outcome is None:
        st.fragment(_follow, run_every=1)(job)
        return
    if job:
        (st.error if job.has_failed else st.write)(plain(job.outcome))
    with widgets.explained():
        _ask(project, campaign, project.judge_runs(campaign))
    _so_far(project, campaign)


def _ask(project: Project, campaign: str, runs: pd.DataFrame) -> None:
    last = runs.iloc[0].to_dict() if len(runs) else {}
    with st.container(horizontal=True):
        endpoint = st.text_input(
            "Endpoint", last.get("endpoint", ""), key=f"judge-endpoint-{campaign}", width=420,
            placeholder="http://localhost:8080/v1", help="Any OpenAI-compatible address. The texts go there.",
        )  # fmt: skip
        model = st.text_input(
            "Model", last.get("judge", ""), key=f"judge-model-{campaign}", width=280, help="As the endpoint names it."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        limit = st.number_input(
            "Maximum items to send", 1, value=None, step=_TRIAL, key="judge-limit", persist_state="session",
            placeholder="All", width=200,
            help=f"Try {_TRIAL} first. Items that people have judged go first, so that the trial can be audited.",
        )  # fmt: skip
        prices = [
            st.number_input(
                f"Price of a million {kind} tokens",
                0.0,
                value=None,
                key=f"judge-{kind}",
                width=242,
                persist_state="session",
            )
            for kind in ("input", "output")
        ]
        with st.popover("Options", icon=":material/tune:"):
            parallel = st.number_input("Requests at a time", 1, 64, 4, key="judge-parallel", persist_state="session")
            per_minute = st.number_input(
                "Maximum requests a minute",
                1,
                value=None,
                placeholder="As the endpoint allows",
                key="judge-rate",
                persist_state="session",
            )
            retry = st.toggle("Ask again where the reply could not be used")
    if not (endpoint.strip() and model.strip()):
        st.caption("Name an endpoint and a model to see the cost. No text is sent until you press Start.")
        return
    asked = campaign, endpoint, model, limit
    priced = prices if None not in prices else [None, None]
    cost = project.judge_cost(*asked, retry=retry, input_price=priced[0], output_price=priced[1])
    _describe(cost)
    if cost.requests:
        label = f"Start: send {counted(cost.requests, 'request')}"
    elif model.strip() in set(runs["judge"][runs["labelled"] + runs["unusable"] >= cost.items]):
        return
    else:
        label = "Make labels of the stored replies"
    # The key ties a click to the cost that was on the screen.
    if st.button(label, type="primary", key=f"judge-start-{hash((asked, retry))}"):
        send = partial(project.judge, *asked, retry=retry, parallel=parallel, per_minute=per_minute)
        jobs.start(campaign, lambda progress: send(progress=progress))
        st.rerun()


def _follow(job: jobs.Job) -> None:
    if job.outcome is not None:
        st.rerun()
    st.progress(job.share, "Waiting for the replies that are on their way" if job.stop.is_set() else plain(job.doing))
    st.button("Stop", icon=":material/stop:", on_click=job.stop.set)
    st.caption("The run goes on if you leave this page. Replies are kept as they come.")


def _describe(cost: Cost) -> None:
    st.info(plain(cost))
    if cost.requests:
        st.caption(plain(endpoints.about_key(cost.endpoint, own=False)))
    with st.expander("The prompt, made from the campaign's instructions"):
        for text in filter(None, (cost.prompt, cost.example)):
            st.code(text, language=None, wrap_lines=True)


def _so_far(project: Project, campaign: str) -> None:
    runs, problems = project.judge_runs(campaign), project.judge_problems(campaign)
    if runs.empty:
        return
    st.subheader("Judged so far", anchor=False)
    labels = {"labels": "Campaign of its labels", "labelled": "Items labelled", "unusable": "Unusable replies"}
    grid.show(runs.drop(columns="prompt"), "judge-runs", labels=labels)
    st.caption(
        "A judge's labels are a campaign of their own, which **Results** shows like any other and never pools with "
        "people's. A new MQM or ESA campaign can offer them as suggested errors."
    )
    if len(problems):
        st.subheader("Replies that could not be used", anchor=False)
        st.caption("These items have no label. None of them counts as free of errors.")
        grid.show(problems.head(_MOST_LISTED), "judge-problems")
        download_table(problems, f"{campaign} unusable replies")
