import numpy as np
import pytest
import sacrebleu
from scipy import stats

from evalcore import Project
from evalcore.errors import InvalidInput, NotFound
from evalcore.formats.source import Upload
from tests.support import add_dataset, finish, table

QUALITY = {"a": 0.95, "b": 0.8, "c": 0.65, "d": 0.5, "e": 0.35, "f": 0.2, None: 0.1}
MODELS = tuple(filter(None, QUALITY))
NEWS = table(segments=16, models=MODELS)
REFERENCES = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("human") / "judged.duckdb") as project:
        project.import_frame(NEWS, "news", "de-en")
        for preset in ("mqm-wmt21", "mqm-data-to-text", "da", "pe"):
            project.create_campaign(preset, ["news"], preset, 7, settings={"segments": 12, "judgments_per_item": 1})
            finish(project, preset, QUALITY)
        scores = NEWS[["segment", "model"]].assign(score=NEWS["model"].map(QUALITY))
        for name, sign in (("Judge", 1), ("MetricX-24", -1), ("Faults", -1), ("BLEU", 1)):
            file = Upload(
                "scores.csv", scores.assign(score=(sign < 0) + sign * scores["score"]).to_csv(index=False).encode()
            )
            project.import_scores(file, "news", name)
        yield project


@pytest.mark.parametrize(
    ("campaign", "measure", "metric", "sign"),
    [
        ("mqm-wmt21", "mqm", "bleu", -1),
        ("mqm-data-to-text", "accuracy", "chrf", 1),
        ("da", "fluency_z", "ter", -1),
        ("pe", "hter", "ter", 1),
    ],
)
def test_correlations_are_scipys_on_the_judged_outputs(judged, campaign, measure, metric, sign):
    outputs = NEWS.merge(judged.segment_scores(campaign, measure), on=["segment", "model"])
    people = judged.report(campaign, "model", measure).set_index("model")["score"]
    corpus, sentence = (getattr(sacrebleu, f"{level}_{metric}") for level in ("corpus", "sentence"))
    pairs = {
        "model": [
            (corpus(own["output"].tolist(), [own["reference"].tolist()]).score, people[model])
            for model, own in outputs.groupby("model")
        ],
        "segment": [(sentence(row.output, [row.reference]).score, row.score) for row in outputs.itertuples()],
    }
    found = judged.metric_correlations(campaign, measure, [metric]).set_index(["level", "statistic"])
    points = judged.metric_points(campaign, measure, [metric])
    for level, expected in pairs.items():
        x, y = np.round(expected, 10).T
        assert np.sort(points[points["level"] == level][["automatic", "human"]], axis=0) == pytest.approx(
            np.sort(expected, axis=0)
        )
        for name, reference in REFERENCES.items():
            row = found.loc[level, name]
            assert row["value"] == pytest.approx(reference(sign * x, y).statistic)
            assert row["low"] < row["value"] < row["high"] and row["points"] == len(x)


def test_a_filter_narrows_both_sides(judged):
    kept = {"model": MODELS[:4], "segment": judged.segment_scores("da")["segment"].unique()[:6].tolist()}
    points = judged.metric_points("da", metrics=["chrf"], where=kept).query("level == 'model'").set_index("model")
    people = judged.report("da", "model", where=kept).set_index("model")["score"]
    assert points["human"].to_dict() == pytest.approx(people.to_dict())
    own = NEWS[(NEWS["model"] == "b") & NEWS["segment"].isin(kept["segment"])]
    alone = sacrebleu.corpus_chrf(own["output"].tolist(), [own["reference"].tolist()])
    assert points["automatic"]["b"] == pytest.approx(alone.score)
    assert set(judged.metric_correlations("da", metrics=["chrf"], where=kept)["points"]) == {4, 24}


def test_an_imported_metric_is_turned_by_its_name_or_as_told(judged):
    def pearson():
        found = judged.metric_correlations("mqm-wmt21", metrics=["judge", "metricx-24", "faults"])
        return found.query("level == 'model' and statistic == 'pearson'")["value"].tolist()

    agreeing = pearson()[0]
    assert agreeing > 0.7 and pearson() == pytest.approx([agreeing, agreeing, -agreeing])
    judged.set_metric_direction("Faults", higher_is_better=False)
    assert pearson() == pytest.approx([agreeing] * 3)
    with pytest.raises(NotFound):
        judged.set_metric_direction("bleu", higher_is_better=False)


def test_an_imported_bleu_is_kept_apart_from_the_computed_one(judged):
    found = judged.metric_scores("news", ["bleu", "bleu (imported)"]).set_index(["metric", "model"])["score"]
    assert found["bleu (imported)", "a"] == pytest.approx(0.95) != found["bleu", "a"]


def test_side_by_side_gives_each_campaigns_own_scores(judged):
    found = judged.side_by_side("pe", metrics=["bleu"])
    effort = found.query("campaign == 'pe'").set_index("model")["score"]
    adequacy = found.query("measure == 'adequacy'").set_index("model")
    assert set(found["model"]) == set(MODELS) and set(found["campaign"].dropna()) == set(judged.campaigns()["campaign"])
    for campaign, scores in (("pe", effort), ("da", adequacy["score"])):
        reported = judged.report(campaign).set_index("model")["score"]
        assert scores.tolist() == pytest.approx(reported[scores.index].tolist())
    assert adequacy["pearson"].iloc[0] == pytest.approx(-stats.pearsonr(effort, adequacy["score"][effort.index])[0])
    assert adequacy["pearson"].iloc[0] > 0.7


def test_a_campaign_without_judgments_says_so(project):
    project.create_campaign("round", [add_dataset(project)], "da", 1)
    with pytest.raises(InvalidInput, match="no judgments"):
        project.metric_correlations("round")
    with pytest.raises(InvalidInput, match="nothing to set beside"):
        project.side_by_side("round")
