import krippendorff
import numpy as np
import pandas as pd
import pytest

from evalcore.errors import InvalidInput
from tests.reports.judged import bring, crossed
from tests.support import add_dataset, finish


def test_a_careful_and_a_random_evaluator_are_said_to_disagree(project):
    table = crossed({"a": 70, "b": 40}, 60)
    random = table["evaluator"] == "bob"
    table.loc[random, "score"] = np.random.default_rng(0).integers(101, size=random.sum())
    bring(project, table)
    summary, alpha = project.quality_summary("c"), project.agreement("c").iloc[0]
    assert summary.state == "warning" and "do not agree with each other" in summary.sentence
    assert alpha["low"] < 0 < alpha["high"] < 0.3


@pytest.mark.parametrize(("segments", "state"), [(5, "unchecked"), (40, "clear")])
def test_there_is_no_all_clear_from_too_little(project, segments, state):
    bring(project, crossed({"a": 70, "b": 40}, segments))
    assert project.quality_summary("c").state == state


def test_several_campaigns_each_get_their_rows(project):
    for name in ("one", "two"):
        bring(project, crossed({"a": 70, "b": 40}, 4), name)
    assert project.agreement(["one", "two"])["campaign"].tolist() == ["one", "two"]
    with pytest.raises(InvalidInput, match="one campaign"):
        project.evaluator_quality(["one", "two"])


def test_a_likert_scale_gets_ordinal_alpha(project):
    questions = [{"name": "da", "text": "Good?", "choices": list("abcde")}]
    project.create_campaign("c", [add_dataset(project, documents=2)], "da", 2, {"questions": questions})
    finish(project, "c")
    scores = project.report("c", "segment,model,evaluator").pivot(
        index="evaluator", columns=["segment", "model"], values="score"
    )
    found = project.agreement("c").set_index("statistic").loc["Krippendorff's alpha (ordinal)"]
    assert found["value"] == pytest.approx(krippendorff.alpha(scores.to_numpy(), level_of_measurement="ordinal"))
    assert found["low"] < found["value"] < found["high"]


@pytest.mark.parametrize(("preset", "people"), [("pairwise", 2), ("gf", 9)])
def test_choices_and_gaps_get_nominal_alpha(project, preset, people):
    project.create_campaign("c", [add_dataset(project, segments=6)], preset, people)
    finish(project, "c", {"alpha": 0.6, "beta": 0.6, None: 0.4})
    assert pd.notna(project.agreement("c").set_index("statistic").loc["Krippendorff's alpha (nominal)", "value"])
