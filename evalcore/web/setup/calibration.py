"""Calibration pairs, typed into a table or uploaded as one."""

import pandas as pd
import streamlit as st

from evalcore.campaigns.design import calibration_table
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.formats.source import Upload
from evalcore.protocols.base import AnyProtocol, Json
from evalcore.web.setup.design import changed
from evalcore.web.widgets import plain


def calibration_form(protocol: AnyProtocol, key: str) -> Json:
    measures = [measure.name for measure in raw_measures(protocol)]
    st.caption(
        "Pairs that you write yourself, with the scores that a careful evaluator would give. They are slipped in "
        "unannounced and never count, and show who rates far from your expectation."
    )
    upload = st.file_uploader(
        f"Upload a table with the columns reference, output, {plain(', '.join(measures))}; or type below",
        key=f"{key}.calibration-file",
    )
    before = protocol.settings.model_dump(include={"calibration"})
    pairs = (
        calibration_table.read(Upload(upload.name, upload.getvalue()), measures) if upload else before["calibration"]
    )
    texts = ["source"] * protocol.settings.show_source + ["reference", "output"]
    table = pd.DataFrame([pair | pair["expected"] for pair in pairs], columns=texts + measures)
    typed = st.data_editor(
        table.astype(dict.fromkeys(texts, "string") | dict.fromkeys(measures, float)),
        key=f"{key}.calibration-{upload and upload.file_id}", num_rows="dynamic", hide_index=True, placeholder="",
        column_config={"output": "Text to rate", "reference": "Reference", "source": "Source"}
        | {name: f"Expected {name}" for name in measures},
    )  # fmt: skip
    rows = [{str(name): cell for name, cell in row.dropna().items()} for _, row in typed.dropna(how="all").iterrows()]
    return changed(before, {"calibration": [calibration_table.pair(row, measures) for row in rows]})
