import numpy as np
import pandas as pd
import pytest
import scipy.stats

from tests.reports.judged import ERROR_COLUMNS, bring, crossed, ratings, scores


def test_clusters_pairs_and_the_verdict(project):
    table = bring(project, crossed({"a": 50, "b": 70, "c": 50.5, "d": 30}))
    found = project.ranking("c")
    assert found["model"].iloc[[0, -1]].tolist() == ["b", "d"]
    assert found[["rank", "cluster", "wins"]].T.to_numpy().tolist() == [[1, 2, 3, 4], [1, 2, 2, 3], [3, 1, 1, 0]]
    assert found.attrs == project.report("c").attrs
    assert found.attrs["notes"] == []
    assert found.attrs["verdict"].startswith("b is the best")
    assert project.ranking("c", where={"model": ["a", "c"]}).attrs["verdict"].startswith("No model has been shown")
    assert (
        project.ranking("c", where={"model": list("acd")})
        .attrs["verdict"]
        .endswith("It does beat d. This holds for these evaluators.")
    )

    outputs = table.pivot_table("score", "segment", "model")
    for pair in project.head_to_head("c").itertuples():
        gaps = (outputs[pair.model] - outputs[pair.other]).to_numpy()
        assert pair.difference == pytest.approx(gaps.mean())
        assert pair.p == pytest.approx(
            scipy.stats.permutation_test([gaps], np.mean, permutation_type="samples", rng=0).pvalue, abs=0.03
        )
        low, high = scipy.stats.bootstrap([gaps], np.mean, rng=0).confidence_interval
        assert [pair.low, pair.high] == pytest.approx([low, high], abs=0.06 * (high - low))
        assert pair.p <= pair.p_holm


def test_a_model_that_met_only_easy_segments_does_not_win(project):
    rows = [(s, "full", "x", (90 if s < 20 else 20) + s % 3) for s in range(40)]
    bring(project, ratings(rows + [(s, "lucky", "x", 80 + s % 2) for s in range(20)] + [(99, "apart", "x", 5)]))
    found = project.report("c")
    assert scores(found, "model")["lucky"] > scores(found, "model")["full"]
    assert found["model"].tolist() == ["full", "lucky", "apart"]
    assert found["cluster"].tolist() == [1, 1, 1]
    assert "same segments" in found.attrs["notes"][0]
    pairs = project.head_to_head("c")
    assert pairs["segments"].tolist() == [20, 0, 0]
    assert pairs["better"].notna().tolist() == pairs["p"].notna().tolist() == [True, False, False]


def harshly_judged(share, better_by):
    """The harsh evaluator takes 25 points off, and is given `share` of the good model and the rest of the other."""
    table = crossed({"good": 60 + better_by, "poor": 60}, 200, ["kind"], seed=2)
    harsh = np.random.default_rng(1).random(len(table)) < np.where(table["model"] == "good", share, 1 - share)
    return table.assign(evaluator=np.where(harsh, "harsh", "kind"), score=table["score"] - 25 * harsh)


def test_the_default_order_takes_harshness_out_and_keeps_the_raw_score_beside_it(project):
    table = bring(project, harshly_judged(0.85, 5))
    found, asked = project.ranking("c"), project.ranking("c", adjusted=True)
    assert found[["model", "cluster"]].to_numpy().tolist() == [["good", 1], ["poor", 2]]
    assert found["score"].tolist() == pytest.approx(table.groupby("model")["score"].mean().tolist())
    assert found["score"][0] < found["score"][1]
    assert found[["adjusted", "score"]].to_numpy().tolist() == asked[["score", "raw_score"]].to_numpy().tolist()
    assert "harshness" in found.attrs["notes"][0]
    pd.testing.assert_frame_equal(project.report("c"), found.drop(columns="wins"))
    pair = project.head_to_head("c").iloc[0]
    assert 0 < pair["low"] < 5 < pair["high"]
    assert project.stopping("c")["better"].tolist() == ["good"]
    assert not project.robustness("c")["reversals"].any()


@pytest.mark.parametrize("adjusted", [False, True])
def test_models_judged_by_different_people_are_not_ranked(project, adjusted):
    bring(project, harshly_judged(1, 0))
    found = project.ranking("c", adjusted=adjusted)
    assert found[["rank", "cluster"]].isna().all(axis=None)
    assert found.attrs["verdict"].startswith("The models cannot be ranked")
    assert project.head_to_head("c", adjusted=adjusted)[["difference", "p", "better"]].isna().all(axis=None)


def test_one_linking_judgment_does_not_settle_how_harsh_a_team_is(project):
    table = harshly_judged(1, 0)
    link = table[table["model"] == "poor"].head(1).assign(evaluator="harsh")
    bring(project, pd.concat([table, link.assign(score=link["score"] - 25 + 9)]))
    pair = project.head_to_head("c").iloc[0]
    assert pd.isna(pair["better"])
    assert pair["low"] < 0 < pair["high"]


def test_a_crowd_dealt_at_random_is_compared_as_it_stands(project):
    table = crossed({"a": 60, "b": 50}, 60, ["x"])
    bring(project, table.assign(evaluator=np.random.default_rng(0).integers(40, size=len(table))))
    found = project.ranking("c")
    assert found["cluster"].tolist() == [1, 2]
    assert "adjusted" not in found
    assert "other evaluators" in found.attrs["method"]
    assert "these evaluators" not in found.attrs["verdict"]


def test_wmt_ranks_by_z_whichever_mean_is_shown(project):
    rows = [(s, "a", "harsh", 40 + s) for s in range(12)] + [(s, "b", "harsh", 10 + s) for s in range(12)]
    bring(project, ratings(rows + [(s, "b", "kind", 90 + s % 9) for s in range(12, 40)]), preset="da-wmt")
    found = project.report("c")
    assert found[["model", "measure", "cluster"]].to_numpy().tolist() == [["a", "da", 1], ["b", "da", 2]]
    assert found["score"][0] < found["score"][1]


def test_the_drivers_add_up_to_the_difference(project):
    table = crossed({"a": 60, "b": 55}, 15)
    bring(project, table.assign(output=table["model"] + table["segment"]))
    found = project.drivers("c", "A", "b", most=99)
    assert found["contribution"].sum() == pytest.approx(project.head_to_head("c")["difference"][0])
    assert ((found["score"] > found["other_score"]) == (found["favours"] == "a")).all()
    assert (found["other_output"] == "b" + found["segment"]).all()
    assert project.drivers("c", "a", "b", most=1)["favours"].tolist() == ["a", "b"]


def test_stopping_waits_for_enough_and_says_how_much_more(project):
    bring(project, crossed({"far": 80, "a": 50, "b": 50}, 100, seed=1).assign(seconds=36))
    found = project.stopping("c").set_index(["model", "other"])
    assert found["status"].tolist() == ["one is better", "one is better", "not told apart"]
    close = found.iloc[2]
    assert close["more_judgments"] == pytest.approx(4 * close["more_segments"], abs=4)
    assert close["more_hours"] == pytest.approx(close["more_judgments"] / 100)
    assert project.stopping("c", margin=5)["status"][2] == "too close to matter"
    early = project.stopping("c", where={"segment": [f"s{n}" for n in range(5)]})
    assert set(early["status"]) == {"too early to tell"}


def test_a_pilot_gives_the_detectable_difference_in_points(project):
    bring(project, crossed({"a": 50, "b": 50}, 300, noise=8))
    for judgments in (1, 4):
        expected = 2.8 * np.sqrt(2 * 8**2 / judgments / 100)
        assert project.detectable_difference(100, judgments, "c")["difference"][0] == pytest.approx(expected, rel=0.12)
    assert project.detectable_difference(100)["win_rate"][0] == pytest.approx(61, abs=0.1)


def test_leaving_one_out_matches_ranking_again(project):
    table = crossed({"a": 50, "b": 52, "c": 54}, 24, ["x", "y", "z"]).sample(frac=0.8, random_state=0)
    table.loc[(table["evaluator"] == "z") & (table["model"] == "a"), "score"] = 100
    bring(project, table.assign(dataset=np.where(table["segment"] < "s2", "early", "late")))
    found = project.robustness("c").set_index("change")
    ranks = project.ranking("c").set_index("model")["rank"]
    for key in ("evaluator", "dataset"):
        for name in (names := project.filter_choices("c", key)):
            again = project.ranking("c", where={key: [other for other in names if other != name]}).set_index("model")
            row = found.loc[f"Without {key} {name}"]
            assert (row["best"], row["largest_move"]) == (again.index[0], (again["rank"] - ranks).abs().max())
    assert found.index[found["reversals"] > 0].tolist() == ["Without evaluator z"]


def test_other_weights_can_overturn_a_win(project):
    rows = [(s, "grave", "x", "a b c", "Mistranslation", "Major", 0, 1) for s in range(12)]
    rows += [(s, "petty", "x", "a b c", "Grammar", "Minor", n, n + 1) for s in range(12) for n in (0, 2, 4)]
    bring(project, pd.DataFrame(rows, columns=ERROR_COLUMNS), preset="mqm-wmt21")
    assert project.robustness("c", weights={"major": 2}).set_index("change")["reversed"].to_dict() == {
        "Weights Minor 1, Major 2": "grave passes petty",
        "Weights Minor 1, Major 1": "grave passes petty",
        "Weights Minor 1, Major 10": "",
        "Weights Minor 0, Major 5": "",
    }
