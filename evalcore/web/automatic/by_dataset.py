"""One metric by model and dataset."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.web import grid, url, widgets
from evalcore.web.automatic import controls
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed

_MOST_UNASKED = 12


def show(project: Project) -> None:
    known = project.metric_datasets()
    if known.empty:
        controls.nothing_to_score()
        return
    names, metrics = known["dataset"].tolist(), controls.known(project)
    with controls.row():
        usual = known["dataset"][known["scorable"]].tolist() or names
        every = "All that can be scored" if len(usual) <= _MOST_UNASKED else f"The newest {_MOST_UNASKED}"
        datasets = url.several("Datasets", "dataset", names, every, width=420) or usual[:_MOST_UNASKED]
        metric = url.one("Metric", "metric", list(metrics.index), lambda name: metrics["label"][name], width=200)
        models = set.intersection(*(set(own) for own in project.datasets().set_index("dataset")["models"][datasets]))
        options = controls.pick_options(project, sorted(models))
    with controls.or_advice(), widgets.progress_bar() as progress:
        table = project.metric_table(datasets, metric, **options, progress=progress)
    controls.notes(table)
    label, better = metrics["label"][metric], "Higher" if metrics["higher_is_better"][metric] else "Lower"
    st.caption(
        f"Each model's {widgets.plain(label)} on each dataset. {better} is better. Compare only within a column."
    )
    labels, places = {name: name for name in table.columns[1:]}, 4 if metrics["imported"][metric] else 2
    grid.show(table, "metric_table", labels=labels, decimals=places)
    with controls.row():
        download_table(table, f"{label} by model and dataset", printed=printed(table, labels, places))
        controls.signatures(f"{dataset}: {label}|{own}" for dataset, own in table.attrs["signatures"].items())
