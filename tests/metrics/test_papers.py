"""The tables that papers print, and the files that used to give wrong metrics, through the commands."""

import json
import re

import pandas as pd
import pytest
import sacrebleu
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.formats.source import Upload
from tests.serving import token_of
from tests.support import SHARED, needs_shared, table

# From "How Do Seq2Seq Models Perform on End-to-End Data-to-Text Generation?", for five models on each dataset:
# BLEU (table 4), and the sums of the accuracy errors' and the fluency errors' scores (table 5).
PAPER = {
    "E2E": ([56.74, 61.57, 62.88, 59.96, 62.66], [21.09, 10.08, 12.98, 2.71, 6.88], [2, 2.91, 0.95, 0.91, 1.53]),
    "WikiBio": ([43.39, 49.39, 49.45, 49.12, 53.25], [17.12, 16.14, 13.7, 8.32, 13.61], [1.53, 0.86, 0, 0.28, 0]),
    "WebNLG": ([27.95, 27.54, 55.66, 59.48, 52.84], [20.38, 17.55, 5.37, 5.87, 6.55], [3.28, 3.66, 0.69, 0, 0]),
    "ToTTo": ([33.49, 35.28, 45.35, 48.91, 48.22], [52.17, 41.07, 14.55, 10.62, 6.86], [2.38, 4.32, 0, 0.76, 2.41]),
}
MODELS = ["Transformer", "Pointer-GEN", "T5-small", "T5-base", "BART-base"]


@pytest.fixture
def run(project):
    def command(*words):
        done = CliRunner().invoke(app, [*map(str, words), "--db", str(project.path)], catch_exceptions=False)
        assert done.exit_code == 0, done.stderr
        return (json.loads(done.stdout) if "--json" in words else done.stdout), done.stderr

    return command


def upload(frame):
    return Upload("table.csv", frame.to_csv(index=False).encode())


def test_bleu_by_model_and_dataset_is_sacrebleus_in_each_cell(project, run):
    texts = {"news": table(), "chat": table(models=("beta", "gamma"), seed=1)}
    for name, frame in texts.items():
        project.import_frame(frame, name, "de-en")
    project.import_frame(table().drop(columns="reference"), "bare", "de-en")
    assert project.metric_datasets().to_numpy().tolist() == [["chat", True], ["news", True], ["bare", False]]
    rows, said = run("metric-table", "news", "bare", "chat", "--json")
    expected = {
        (model, name): sacrebleu.corpus_bleu(list(own["output"]), [list(own["reference"])]).score
        for name, frame in texts.items()
        for model, own in frame.groupby("model")
    }
    assert [list(row) for row in rows] == [["model", "news", "chat"]] * 3
    assert {(row["model"], name): row[name] for row in rows for name in texts if row[name]} == pytest.approx(expected)
    assert "bare: Nothing can be scored" in said and "chat: nrefs:1|case:mixed" in said

    project.create_campaign("c", ["news"], "da", 1, {"models": ["beta"]})
    limited = project.acting_as(project.sign_in(token_of(project.invite("Lim", campaigns=["c"])))[0])
    assert limited.metric_table(["news"]).to_dict("list") == {"model": ["beta"], "news": [rows[1]["news"]]}


def test_a_point_for_each_model_and_dataset_gives_the_correlations_of_the_papers_own_tables(project):
    cells = pd.concat(
        pd.DataFrame({"dataset": name, "model": MODELS, "bleu": bleu, "adequacy": wrong, "fluency": clumsy})
        for name, (bleu, wrong, clumsy) in PAPER.items()
    ).assign(segment="s1", evaluator="all")
    cells[["adequacy", "fluency"]] = 100 - cells[["adequacy", "fluency"]]
    project.import_judgments(upload(cells.drop(columns="bleu")), "study", preset="da", language="en")
    project.import_scores(upload(cells[["dataset", "segment", "model", "bleu"]]), "study")
    found = project.metric_correlations("study", ["adequacy", "fluency"], ["bleu (imported)"])
    found = found.query("level == 'model and dataset'").set_index("statistic")
    # The paper's text gives 0.61 and 0.08, which do not follow from these tables.
    assert found.loc["pearson", "value"].round(2).tolist() == [0.63, 0.56]
    assert set(found["points"]) == {20} and found["low"].isna().all()
    points = project.metric_points("study", "adequacy", ["bleu (imported)"]).query("level == 'model and dataset'")
    point = points.set_index(["dataset", "model"]).loc["study/ToTTo", "T5-base"]
    assert (point["automatic"], point["human"]) == pytest.approx((48.91, 89.38))


@needs_shared
def test_negated_metricx_agrees_with_people(run):
    case = SHARED.parent / "cases/metricx-negated"
    outputs = [word for model in ("good", "mid", "bad") for word in ("--model", f"{model}={case / model}.en")]
    texts = ["--source", case / "src.de", "--reference", case / "ref.en", *outputs]
    run("import", "dataset", *texts, "--name", "d", "--language", "de-en")
    run("import", "judgments", case / "human.csv", "--campaign", "c", "--dataset", "d")
    assert "Higher is taken to be better" in run("import", "scores", case / "MetricX.seg.score", "--dataset", "d")[1]
    assert run("correlate", "c", "--metric", "metricx", "--json")[0][0]["value"] == pytest.approx(0.991, abs=5e-4)
    assert run("metrics", "d", "--metric", "metricx", "--json")[0][0]["model"] == "good"


@needs_shared
@pytest.mark.parametrize(
    ("case", "language", "shown", "said"),
    [
        ("decomposed-accents", "en-de", r"100\.000.*unicode:nfc", "Unicode normalisation"),
        ("tokenized-output-no-warning", "de-en", "looks tokenised", "Detokenise"),
    ],
)
def test_unusual_texts_are_remarked_on_beside_the_score(run, case, language, shown, said):
    source, output, reference = (
        next((SHARED.parent / "cases" / case).glob(f"{name}.*")) for name in ("src", "out", "ref")
    )
    texts = ["--source", source, "--reference", reference, "--model", f"m={output}"]
    run("import", "dataset", *texts, "--name", "d", "--language", language)
    printed, notes = run("metrics", "d", "--metric", "bleu")
    assert re.search(shown, printed) and said in notes and said in run("metric-table", "d")[1]
