"""Every judgment and score of a released database is still there after the migrations."""

import json

import pandas as pd
import pytest

from evalcore import Project
from tests.support import frame
from tests.upgrade.released import held, unpack


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    with Project(unpack(tmp_path_factory.mktemp("upgrade") / "evalcore.duckdb")) as project:
        yield project


def test_every_judgment_is_unchanged(upgraded):
    before = held()["judgments"]
    found = frame(upgraded, "SELECT * FROM judgments ORDER BY judgment")[list(before[0])]
    assert len(before) > 1000
    assert json.loads(found.to_json(orient="records", double_precision=15, date_format="iso")) == before


def test_every_score_is_unchanged(upgraded):
    keys = ["model", "dataset", "measure"]
    for campaign, rows in held()["scores"].items():
        before = pd.DataFrame(rows).set_index(keys)["score"].astype(float)
        found = upgraded.report(campaign, "model,dataset", list(before.index.unique("measure"))).set_index(keys)
        assert found["score"].to_dict() == pytest.approx(before.to_dict(), nan_ok=True), campaign


def test_the_old_default_unit_becomes_the_new_one_and_a_chosen_one_stays(upgraded):
    assert upgraded.protocol("Imported").settings.resample == "auto"
    assert upgraded.protocol("Closed").settings.resample == "document"
