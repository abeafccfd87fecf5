import json

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from scikits import bootstrap
from scipy import stats

from evalcore import Project
from evalcore.errors import InvalidInput, NotFound
from evalcore.metrics import computing, scorers, worker
from tests.support import SHARED, needs_shared, rows, table

NEWS = table(segments=40, models=("alpha", "beta", "gamma"), documents=2)


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("metrics") / "news.duckdb") as project:
        project.import_frame(NEWS, "news", "de-en")
        project.metric_scores("news")
        yield project


def sacre(frame, model, metric="bleu"):
    own = frame[frame["model"] == model]
    return getattr(sacrebleu, f"corpus_{metric}")(own["output"].tolist(), [own["reference"].tolist()]).score


def assert_sacrebleus(found, frame):
    assert set(found["model"]) == set(frame["model"])
    assert found["score"].tolist() == [sacre(frame, row.model, row.metric) for row in found.itertuples()]


def bleu_counts(model):
    outputs = [{"text": row.output, "refs": [row.reference]} for row in NEWS[NEWS["model"] == model].itertuples()]
    scorer = scorers.scorer("bleu", "Latn", False)
    return scorer, np.array(worker.count(scorer.key, outputs), dtype=float)


def test_scores_and_signatures_are_sacrebleus_with_the_best_first(news):
    found = news.metric_scores("news")
    assert_sacrebleus(found, NEWS)
    by_metric = dict(list(found.groupby("metric")))
    assert by_metric["bleu"]["score"].is_monotonic_decreasing and by_metric["ter"]["score"].is_monotonic_increasing
    for name, scores in by_metric.items():
        assert set(scores["signature"]) == {str(getattr(sacrebleu, name.upper())(references=[["a"]]).get_signature())}


def test_a_slice_computes_nothing_anew(news, monkeypatch):
    news.create_campaign("round", ["news"], "da", 1, settings={"segments": 12, "models": ["alpha", "beta"]})
    monkeypatch.delattr(computing, "compute")
    assert_sacrebleus(
        news.metric_scores("news", where={"document": "d2", "model": ["beta"]}),
        NEWS.query("document == 'd2' and model == 'beta'"),
    )
    judged = pd.DataFrame(rows(news, "SELECT DISTINCT segment, model FROM workload"), columns=["segment", "model"])
    assert len(judged) == 24
    assert_sacrebleus(news.metric_scores("news", campaign="round"), NEWS.merge(judged))


def test_the_interval_is_that_of_scikits_bootstrap(news):
    scorer, counts = bleu_counts("alpha")
    low, high = bootstrap.ci(counts, lambda sample: scorer.score(sample.sum(axis=0)), seed=1)
    found = news.metric_scores("news", ["bleu"]).set_index("model").loc["alpha"]
    assert [found["low"], found["high"]] == pytest.approx([low, high], abs=0.04 * (high - low))


def test_the_paired_test_is_scipys(news):
    (scorer, alpha), (_, beta) = bleu_counts("alpha"), bleu_counts("beta")
    both = np.vstack([alpha, beta])

    def gap(first, second):
        return scorer.score(both[first].sum(axis=0)) - scorer.score(both[second].sum(axis=0))

    expected = stats.permutation_test((np.arange(40), np.arange(40, 80)), gap, permutation_type="samples", rng=1)
    found = news.metric_tests("news", ["BLEU"], baseline="beta").set_index("model").loc["alpha"]
    assert found["difference"] == pytest.approx(expected.statistic)
    assert found["p"] == pytest.approx(expected.pvalue, abs=0.03)
    assert found["low"] < found["difference"] < found["high"]
    assert len(news.metric_tests("news", ["chrf"])) == 3


def test_changed_texts_are_scored_anew(project):
    frame = table(segments=4)
    project.import_frame(frame, "news", "de-en")
    project.metric_scores("news", ["bleu"])
    project.store.write(lambda db: db.run("UPDATE model_outputs SET text = 'The river.' WHERE model = 'beta'"))
    project.store.write(lambda db: db.run("UPDATE segments SET refs = ['The river opened.'] WHERE name = 's1'"))
    frame.loc[frame["model"] == "beta", "output"] = "The river."
    frame.loc[frame["segment"] == "s1", "reference"] = "The river opened."
    assert_sacrebleus(project.metric_scores("news", ["bleu"]), frame)


def test_absent_references_are_left_out_and_an_empty_output_counts(project):
    frame = table(segments=3, models=("alpha",)).assign(reference2=["The bridge opened a market.", None, None])
    frame.loc[1, "output"], frame.loc[2, "reference"] = "", None
    project.import_frame(frame, "news", "de-en")
    found = project.metric_scores("news", ["bleu"], lowercase=True)
    references = [frame["reference"][:2].tolist(), [frame["reference2"][0], None]]
    assert found["score"][0] == sacrebleu.corpus_bleu(frame["output"][:2].tolist(), references, lowercase=True).score
    assert found["signature"][0].startswith("nrefs:var|case:lc|") and np.isnan(found["low"][0])
    assert "1 of 3 outputs lack a reference" in found.attrs["notes"][0]


def test_models_with_different_segments_are_tested_on_the_common_ones(project):
    frame = table(segments=14).query("model == 'alpha' or segment != 's1'")
    project.import_frame(frame, "news", "de-en")
    assert "not all scored on the same segments" in project.metric_scores("news", ["chrf"]).attrs["notes"][0]
    found, common = project.metric_tests("news", ["chrf"], baseline="beta").iloc[0], frame.query("segment != 's1'")
    assert found["segments"] == 13
    assert found["difference"] == pytest.approx(sacre(common, "alpha", "chrf") - sacre(common, "beta", "chrf"))


def test_a_models_outputs_can_be_the_references(project):
    frame = table(segments=4).drop(columns="reference")
    project.import_frame(frame, "news", "de-en")
    with pytest.raises(InvalidInput, match="need the outputs' texts and references"):
        project.metric_scores("news")
    expected = frame.query("model == 'alpha'").assign(reference=frame.query("model == 'beta'")["output"].tolist())
    assert_sacrebleus(project.metric_scores("news", ["chrf"], reference_models=["beta"]), expected)


def test_each_language_of_a_split_file_is_scored_apart(project):
    texts = {"en-zh": ("河流经过村庄。", "河流经过小村庄。"), "en-th": ("แม่น้ำไหลผ่าน", "แม่น้ำไหลผ่านบ้าน")}
    frame = pd.DataFrame([(code, "1", "A river.", "m", *pair) for code, pair in texts.items()])
    project.import_frame(frame.set_axis(["language", "segment", "source", "model", "output", "reference"], axis=1), "d")
    found = project.metric_scores("d")
    assert found.groupby("dataset")["metric"].agg(list).to_dict() == {
        "d/en-zh": ["bleu", "chrf", "ter"],
        "d/en-th": ["bleu", "chrf"],
    }
    chinese = found[found["dataset"] == "d/en-zh"].set_index("metric")["score"]
    assert chinese["bleu"] == sacrebleu.corpus_bleu([texts["en-zh"][0]], [[texts["en-zh"][1]]], tokenize="zh").score
    assert chinese["ter"] == 100 / 8
    assert "TER needs spaces" in found.attrs["notes"][0]


def test_an_interrupted_computation_keeps_its_work(project):
    frame = table(segments=150)
    project.import_frame(frame, "news", "de-en")

    def leave(share, doing):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.metric_scores("news", ["bleu"], progress=leave)
    assert 0 < rows(project, "SELECT count(*) FROM metric_counts")[0][0] < 300
    assert_sacrebleus(project.metric_scores("news", ["bleu"]), frame)
    assert rows(project, "SELECT count(*) FROM metric_counts") == [(300,)]


@pytest.mark.parametrize(
    "options",
    [{"metrics": ["blue"]}, {"where": {"document": "d9"}}, {"reference_models": ["x"]}, {"baseline": "x"}],
    ids=str,
)
def test_an_unknown_name_is_refused(news, options):
    with pytest.raises(NotFound):
        news.metric_tests("news", **options)


@needs_shared
def test_wmt22_is_reproduced_to_the_last_digit(project):
    folder = SHARED / "metrics/wmt22-en-liv"
    models = {path.name.split(".")[-2]: path for path in folder.glob("*.hyp.*")}
    source, references = next(folder.glob("*.src.*")), list(folder.glob("*.ref.*"))
    project.import_dataset(None, "wmt", "en-liv", source=source, references=references, models=models)
    published = json.loads((SHARED / "expected.json").read_text())["metrics"]["wmt22-en-liv"]
    found = project.metric_scores("wmt", ["bleu", "chrf"]).set_index(["model", "metric"])["score"].to_dict()
    assert found == {(m, name): published[m]["published"][name] for m in models for name in ("bleu", "chrf")}


@needs_shared
def test_tgens_e2e_bleu_is_reproduced(project):
    folder = SHARED / "d2t/e2e"
    project.import_dataset(folder / "testset_w_refs.csv", "e2e", "en", models={"tgen": folder / "outputs/tgen.tsv"})
    assert round(project.metric_scores("e2e", ["bleu"], lowercase=True)["score"][0], 2) == 65.93


def test_undoing_an_import_drops_the_counts_of_its_outputs_only(project):
    project.import_frame(table(segments=3), "kept", "de-en")
    gone = project.import_frame(table(segments=2, seed=1), "gone", "de-en")
    for name in ("kept", "gone"):
        project.metric_scores(name, ["chrf"])
    assert rows(project, "SELECT count(*) FROM metric_counts") == [(10,)]
    project.undo_import(gone.id)
    assert rows(project, "SELECT count(*) FROM metric_counts") == [(6,)]
