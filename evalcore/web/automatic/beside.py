"""Each model's scores from every source, side by side."""

import streamlit as st

from evalcore.api.project import Project
from evalcore.metrics.tables import ACCURACY, prediction_table, side_by_side_table
from evalcore.web import grid, widgets
from evalcore.web.automatic import controls
from evalcore.web.downloads import download_table
from evalcore.web.printing import printed


def show(project: Project) -> None:
    campaign, measure, options = controls.pick_comparison(project)
    with controls.or_advice(), widgets.progress_bar() as progress:
        found = project.side_by_side(campaign, measure.name, **options, progress=progress)
    controls.notes(found)
    shown = controls.one_language(found)
    st.subheader("Each model, by every measure", anchor=False)
    st.caption(
        "This campaign comes first, then the metrics, then other campaigns in the same language that have a model of "
        "the same name. ↑ means that higher is better, and ↓ that lower is."
    )
    wide = side_by_side_table(shown)
    grid.show(wide, "side_by_side")
    download_table(wide, f"{campaign} side by side", printed=printed(wide, {}, 2))

    st.subheader("Would another measure have told you the same?", anchor=False)
    st.caption(
        "Pairwise accuracy is how often a measure puts two models in the same order as this campaign does. Pearson's "
        "correlation is 1 for full agreement, and needs at least three models. With few models, both are only a hint."
    )
    grid.show(prediction_table(shown), "prediction", decimals={ACCURACY: 0})
