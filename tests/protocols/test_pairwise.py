import json
from itertools import product
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item, Segment
from evalcore.protocols.pairwise.protocol import PairwiseAnswer
from tests.support import add_dataset, finish, frame

PAIRWISE = from_preset("pairwise")
ITEMS = [Item("de-en", "Quelle", (), "one"), Item("de-en", "Quelle", (), "two")]


def segment(models):
    return Segment(1, 1, "s", "de-en", None, "Quelle", (), None, dict.fromkeys(models, "text"))


def findings(screens, sides=("first", "second"), **changes):
    """From (first model, second model, the first's points, evaluator), one segment each, five to a document."""
    parts = [
        {"assignment_id": n, "task_id": n, "dataset_id": 1, "segment_id": n, "document": f"d{n // 5}"}
        | {"evaluator": evaluator}
        | {"model": model, "measure": "win_rate", "numerator": taken, "detail": json.dumps({"side": side})}
        for n, (first, second, points, evaluator) in enumerate(screens)
        for model, taken, side in zip((first, second), (points, 1 - points), sides, strict=True)
    ]
    return {found.name: found for found in from_preset("pairwise", changes).findings(pd.DataFrame(parts))}


def test_every_pair_meets_unless_pairs_are_drawn():
    assert len({tuple(slots) for slots in PAIRWISE.tasks(segment("abcd"), Random(0))}) == 6
    assert len(from_preset("pairwise", {"pairs_per_segment": 2}).tasks(segment("abcd"), Random(0))) == 2
    assert "only one model" in PAIRWISE.unfit(segment("a"))


@pytest.mark.parametrize(("first", "second"), list(product(["win", "tie", "loss"], repeat=2)))
def test_the_two_results_must_agree_and_the_server_records_the_sides(first, second):
    answers = [PairwiseAnswer(result=first, side="second"), PairwiseAnswer(result=second)]
    if {first, second} in ({"win", "loss"}, {"tie"}):
        assert [answer.side for answer in PAIRWISE.check(ITEMS, answers)] == ["first", "second"]
    else:
        with pytest.raises(InvalidInput, match="Choose one"):
            PAIRWISE.check(ITEMS, answers)


def test_sides_are_balanced_and_win_rates_count_a_tie_as_half(project):
    add_dataset(project, models=("alpha", "beta", "gamma"))
    project.create_campaign("c", ["news"], "pairwise", 2)
    finish(project, "c")
    answers = frame(
        project, "SELECT evaluator, model, answer ->> 'side' AS side, answer ->> 'result' AS result FROM judgments"
    )
    assert set(answers.groupby(["evaluator", "model", "side"]).size()) == {12}
    assert set(answers["result"]) == {"win", "tie", "loss"}
    expected = answers["result"].map({"win": 100, "tie": 50, "loss": 0}).groupby(answers["model"]).mean()
    assert project.report("c", by=["model"]).set_index("model")["score"].to_dict() == pytest.approx(expected.to_dict())


def test_two_models_differ_by_the_log_of_the_odds():
    found = findings([("b", "a", 0, "x")] * 25 + [("a", "b", 0.5, "x")] * 10 + [("a", "b", 0, "x")] * 5)[
        "bradley_terry"
    ]
    assert found.table["model"].tolist() == ["a", "b"]
    assert found.table["strength"].tolist() == pytest.approx([np.log(3) / 2, -np.log(3) / 2])
    assert (found.table["low"] < found.table["strength"]).all() and (
        found.table["strength"] < found.table["high"]
    ).all()
    assert "never" not in found.explanation


def test_resampling_documents_widens_the_interval_when_they_decide_the_result():
    screens = [("a", "b", float(n // 5 % 3 > 0), "x") for n in range(100)]
    narrow, wide = (findings(screens, resample=unit)["bradley_terry"].table.iloc[0] for unit in ("segment", "document"))
    assert wide["high"] - wide["low"] > 1.8 * (narrow["high"] - narrow["low"])


def test_a_model_that_wins_everything_is_finite_and_explained():
    found = findings([("a", "b", 1, "x")] * 20)["bradley_terry"]
    assert found.table["strength"].tolist() == pytest.approx([np.log(41) / 2, -np.log(41) / 2])
    assert found.table["low"].isna().all()
    assert "never lost" in found.explanation


def test_models_that_never_met_are_not_ranked_together():
    found = findings([("a", "b", 1, "x"), ("a", "b", 0.5, "x"), ("c", "d", 0.5, "x")])["bradley_terry"]
    assert found.table[["model", "group"]].to_numpy().tolist() == [["a", 1], ["b", 1], ["c", 2], ["d", 2]]
    assert "2 groups that never met" in found.explanation


def test_an_evaluator_who_prefers_a_side_is_found_and_one_who_prefers_a_model_is_not():
    fair = [("a", "b", 1, "fair"), ("b", "a", 0, "fair"), ("a", "b", 0.5, "fair")] * 10
    lazy = [("a", "b", 1, "lazy"), ("b", "a", 1, "lazy")] * 10
    table = findings([*fair, *lazy, ("a", "b", 0.5, "unsure")])["position_bias"].table.set_index("evaluator")
    assert table["leans"].to_dict() == {"(everyone)": "first", "fair": "", "lazy": "first", "unsure": ""}
    assert table["p"].iloc[:3].tolist() == pytest.approx([binomtest(30, 40).pvalue, 1, binomtest(20, 20).pvalue])
    assert table.loc["fair", ["chose_first", "chose_second", "ties"]].tolist() == [10, 10, 10]


def test_without_known_sides_there_is_no_test_of_bias():
    assert list(findings([("a", "b", 1, "x")], sides=(None, None))) == ["bradley_terry"]
