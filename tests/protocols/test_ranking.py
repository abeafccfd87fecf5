import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.demo.simulation import simulate
from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item, Segment
from evalcore.protocols.ranking.protocol import RankingAnswer
from tests.exchange.files import file, scores
from tests.exchange.test_round_trip import stored
from tests.support import add_dataset, finish, frame, rows, table

RANKING, BEST_WORST = from_preset("ranking"), from_preset("ranking-best-worst")
QUALITY = {"alpha": 0.9, "beta": 0.6, "gamma": 0.4}
CRITERIA = [{"name": "fluency", "text": "Which reads best?"}]


def items(outputs):
    return [Item("en", "Source", (), output) for output in outputs]


def win_rates(protocol, outputs, ranks):
    shown = items(outputs)
    answers = protocol.check(shown, [RankingAnswer(rank=rank) for rank in ranks])
    return [protocol.measures()[0].of(protocol.score(*one)) for one in zip(shown, answers, strict=True)]


@given(st.integers(2, 20), st.integers(3, 6), st.integers())
def test_each_output_is_on_one_screen_and_the_screens_are_even(models, most, seed):
    segment = Segment(1, 1, "s", "en", None, "Source", (), None, {f"m{n}": "text" for n in range(models)})
    screens = from_preset("ranking", {"outputs_per_screen": most}).tasks(segment, Random(seed))
    assert sorted(slot.model for screen in screens for slot in screen) == sorted(segment.outputs)
    sizes = list(map(len, screens))
    assert 2 <= min(sizes) <= max(sizes) <= min(most, min(sizes) + 1)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=6))
def test_the_win_rate_is_the_share_of_implied_pairs_won(ranks):
    won = [sum(1 if own < other else 0.5 * (own == other) for other in ranks) - 0.5 for own in ranks]
    assert win_rates(RANKING, "abcdef"[: len(ranks)], ranks) == pytest.approx([100 * w / (len(ranks) - 1) for w in won])


def test_equal_outputs_are_shown_once_and_tie():
    outputs = ["caf\u00e9", "tea", "cafe\u0301"]
    shown = RANKING.show(items(outputs))
    assert ([one["text"] for one in shown["outputs"]], shown["positions"]) == (outputs[:2], [0, 1, 0])
    assert win_rates(RANKING, outputs, [1, 2, 1]) == win_rates(BEST_WORST, outputs, [1, 3, 1]) == [75, 0, 75]
    assert win_rates(BEST_WORST, "aaa", [1, 1, 1]) == [50, 50, 50]


def test_best_and_worst_takes_one_of_each():
    assert win_rates(BEST_WORST, "abcd", [2, 3, 1, 2]) == [50, 0, 100, 50]
    for ranks in ([1, 1, 2, 3], [2, 2, 2, 2], [1, 2, 2, 2], [1, 2, 3, 4]):
        with pytest.raises(InvalidInput, match="best and another"):
            win_rates(BEST_WORST, "abcd", ranks)


@pytest.mark.parametrize("preset", ["ranking", "pairwise"])
def test_criteria_and_attention_checks_from_plan_to_export_and_back(project, preset):
    add_dataset(project, segments=24, models=QUALITY)
    project.create_campaign("c", ["news"], preset, ["Ana", "Lazy"], {"criteria": CRITERIA, "damaged_share": 0.5})
    sent = project.next_tasks(rows(project, "SELECT id FROM evaluators WHERE name = 'Ana'")[0][0])
    assert len({len(task["content"]["outputs"]) for task in sent["tasks"]}) == 1
    assert not any(word in json.dumps(sent) for word in ("damaged", "intact", *QUALITY))
    simulate(project.store, "c", "Ana", lambda model, rng: QUALITY[model])
    simulate(project.store, "c", "Lazy", lambda model, rng: 0.5, attentive=False)

    assert project.evaluator_quality("c")["damage_test"].tolist() == ["passed", "failed"]
    assert project.ranking("c", measure="fluency")["model"].iloc[0] == "alpha"
    assert [one.name for one in project.findings("c")] == ["bradley_terry", "position_bias", "bradley_terry_fluency"]
    ranks = frame(project, "SELECT sum(rank) AS sum, max(among) AS k FROM rankings GROUP BY screen, measure")
    assert (ranks["sum"] == ranks["k"] * (ranks["k"] + 1) / 2).all()
    project.import_judgments(project.export("c"), "copy")
    assert stored(project, "copy") == stored(project, "c")
    assert scores(project, "copy", "fluency") == pytest.approx(scores(project, "c", "fluency"))
    assert project.evaluator_quality("copy").set_index("evaluator")["damage_test"]["Ana"] == "passed"


def test_a_model_cannot_join_a_ranking(project):
    add_dataset(project, segments=3, models=QUALITY)
    project.create_campaign("c", ["news"], "ranking", 1, {"models": ["alpha", "beta"]})
    with pytest.raises(InvalidInput, match="cannot change after the launch"):
        project.add_models("c", ["gamma"])


SHEET = "segment,evaluator,model,output,rank\n1,x,a,A,1\n2,x,b,D,1\n1,x,b,B,1\n1,x,c,C,3\n2,x,a,E,2\n2,x,c,F,3\n"


def test_a_sheet_of_ranks_is_imported_wherever_its_rows_stand(project):
    assert project.import_judgments(file(SHEET), "c", language="en").preset == "ranking"
    assert scores(project, "c") == pytest.approx({"a": 62.5, "b": 87.5, "c": 0})
    with pytest.raises(InvalidInput, match="this has 1"):
        project.import_judgments(file(SHEET + "3,x,a,G,1\n"), "d", language="en")


@pytest.mark.parametrize("rating", ["score", "quality"])
def test_a_rank_beside_a_rating_is_no_ranking(project, rating):
    sheet = f"segment,evaluator,model,output,rank,{rating}\n1,x,a,A,1,80\n1,x,b,B,2,30\n"
    assert project.import_judgments(file(sheet), "c", language="en").preset == "da"


def test_equal_outputs_tie_from_plan_to_export_and_back(project):
    texts = table(segments=6, models=QUALITY)
    alike = (texts["segment"] == "s1") | (texts["segment"].isin(["s2", "s3"]) & (texts["model"] != "beta"))
    project.import_frame(texts.assign(output=texts["output"].mask(alike, "The same")), "news", "de-en")
    project.create_campaign("c", ["news"], "ranking-best-worst", 2)
    finish(project, "c", QUALITY)
    ranks = frame(project, "FROM rankings").pivot_table("rank", "segment", "model")
    assert ranks.loc["s1"].tolist() == [2, 2, 2]
    assert ranks.loc[["s2", "s3"], "alpha"].tolist() == ranks.loc[["s2", "s3"], "gamma"].tolist()
    assert sum(scores(project, "c").values()) == pytest.approx(150)
    project.import_judgments(project.export("c"), "copy")
    assert scores(project, "copy") == pytest.approx(scores(project, "c"))
