"""Files in the shapes of real public ones, through the command line."""

import json

import pytest
from typer.testing import CliRunner

from evalcore import Project
from evalcore.cli import app
from tests.support import SHARED, needs_shared, rows

pytestmark = needs_shared
ALIGNED = "import dataset --name d --language de-en --source src.de --reference ref.en " + " ".join(
    f"--model {model}={model}.en" for model in ("good", "mid", "bad")
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALCORE_DB", str(tmp_path / "cli.duckdb"))

    def run(command, folder=None):
        if folder:
            monkeypatch.chdir(SHARED.parent / folder)
        result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout) if "--json" in command else result.stderr

    return run


@pytest.fixture
def project_rows(tmp_path):
    def read(query):
        with Project(tmp_path / "cli.duckdb") as project:
            return rows(project, query)

    return read


def scores(run, command="report c --by model", key="model"):
    return {row[key]: row["score"] for row in run(f"{command} --json")}


@pytest.mark.parametrize(
    ("case", "file", "told", "expected"),
    [
        ("appraise-mqm-as-esa", "scores.csv", "preset mqm", {"good": 0.05, "bad": 5}),
        ("appraise-batch-info", "seg.csv", "3 segments, 6 outputs, 12 judgments", {"a": 83.5, "b": 53.5}),
        ("appraise-batch-info", "doc.csv", "3 segments, 3 outputs, 3 judgments", {"ours": 80}),
        ("appraise-batch-info", "esa.csv", "3 segments, 3 outputs, 3 judgments", {"ours": 80}),
        ("appraise-wmt24-fillers", "wave.csv", "fill up a batch (2)", {"ours": 85}),
        ("pearmut", "log.jsonl", "2 segments, 4 outputs, 4 judgments", {"good": 90, "bad": 20}),
        ("csv-line-break-in-middle-column", "mqm.csv", "1 segment, 1 output, 3 judgments", {"ours": 5}),
        ("tar-gz", "mqm.tsv.tar.gz", "1 judgment", [1]),
        ("rater-edit-in-short-segment", "mqm.tsv", "1 output, 3 judgments", {"m": 2}),
        ("wmt-relative-ranking", "rr.csv", "preset pairwise", {"alpha": 250 / 3, "beta": 50 / 3}),
        ("factgenie", "annotations.jsonl", "2 judgments", {"alpha": 1, "beta": 0}),
        ("label-studio", "export.json", "3 outputs, 3 judgments", {"mid": 4}),
        ("crowd-columns-as-models", "crowd.csv", "4 outputs, 8 judgments", {"alpha": 100, "beta": 60}),
        ("ids-restart-per-document", "mqm.tsv", "3 segments", {"ours": 2}),
        ("ids-restart-per-document", "ratings.csv", "4 segments", {"ours": 45}),
        ("judgments-without-ids", "da.csv", "2 segments, 4 outputs", {"good": 90, "bad": 20}),
        ("judgments-without-ids", "one-model.csv", "2 segments, 2 outputs", [50.5]),
    ],
)  # fmt: skip
def test_judgments(run, case, file, told, expected):
    assert told in run(f"import judgments {file} --campaign c", f"cases/{case}")
    found = scores(run)
    assert (found if isinstance(expected, dict) else list(found.values())) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("case", "file", "expected"),
    [
        ("pearmut", "campaign.json", ("und", 2, 2, 0, 4)),
        ("csv-line-break-in-middle-column", "set.csv", ("und", 3, 3, 3, 0)),
        ("wmt-xml", "toy.all.xml", ("de-en", 2, 2, 2, 4)),
        ("xliff", "toy.xlf", ("de-en", 2, 2, 0, 2)),
        ("number-lists-as-models", "qe.tsv", ("und", 4, 4, 0, 4)),
        ("crowd-columns-as-models", "crowd.csv", ("und", 2, 2, 0, 4)),
        ("prompt-as-model", "t.jsonl", ("und", 3, 3, 3, 3)),
        ("hf-translation-dict", "train.jsonl", ("de-en", 3, 3, 3, 0)),
    ],
)
def test_datasets(run, project_rows, case, file, expected):
    run(f"import dataset {file} --name d", f"cases/{case}")
    query = """SELECT min(language), count(*), count(source), sum(len(refs)), (SELECT count(*) FROM model_outputs)
               FROM segments JOIN datasets ON datasets.id = dataset_id"""
    assert project_rows(query) == [expected]


def test_quoted_spans_fall_on_whole_words(run, project_rows):
    run("import judgments spans.csv --campaign c", "cases/span-inside-word")
    assert project_rows("SELECT span_start, span_end FROM errors ORDER BY 1") == [(2, 5), (16, 19), (17, 19)]


def test_sgml_as_source_reference_and_model(run, project_rows):
    files = "--source src.sgm --reference ref.sgm --model mid=mid.sgm"
    run(f"import dataset --name d --language de-en {files}", "cases/sgml-tags-as-text")
    assert project_rows("SELECT document, count(*) FROM segments GROUP BY ALL") == [("d1", 10)]
    assert scores(run, "metrics d --metric bleu") == pytest.approx({"mid": 13.968}, abs=1e-3)


def test_batches_that_count_from_0_join_lines_that_count_from_1(run, project_rows):
    run(ALIGNED, "cases/esa-from-0-lines-from-1")
    run("import judgments scores.csv --campaign c --dataset d")
    query = "SELECT s.name FROM items i JOIN segments s ON s.id = i.segment_id ORDER BY 1"
    assert project_rows(query) == [("3",), ("4",), ("5",)]


def test_comet_and_metricx(run, project_rows):
    run(ALIGNED, "cases/comet-stdout")
    run("import scores comet.txt --dataset d")
    run("import scores metricx.jsonl --dataset d")
    query = """SELECT metric, model, round(avg(score), 6), min(higher_is_better)
               FROM outside_scores GROUP BY ALL ORDER BY ALL"""
    assert project_rows(query) == [
        ("MetricX", "mid", 3.45, False),
        ("comet", "bad", 0.345, True),
        ("comet", "good", 0.845, True),
    ]


def test_negated_metricx_correlates_positively(run):
    run(ALIGNED, "cases/metricx-negated")
    run("import judgments human.csv --campaign c --dataset d")
    run("import scores MetricX.seg.score --dataset d")
    found = [row for row in run("correlate c --metric metricx --json") if row["level"] == "segment"]
    assert any(value == pytest.approx(0.991, abs=1e-3) for row in found for value in row.values()), found


def test_wmt23_imports_in_one_command_and_gives_the_published_scores(run):
    assert "2,467 segments, 34,538 outputs, 16,640 judgments, 98,680 scores" in run(
        "import dataset wmt23 --name c", "data"
    )
    for pair in ("en-de", "he-en"):
        published = map(str.split, (SHARED / f"wmt23/human-scores/{pair}.mqm.sys.score").read_text().splitlines())
        found = scores(run, f"report c --by model --where language={pair}")
        assert found == pytest.approx({model: -float(score) for model, score in published})
    assert scores(run, "report c --by domain --where language=he-en", "domain").keys() == {"news", "user_review"}


def test_decomposed_accents_are_no_edits_and_no_mismatch(run):
    run("import judgments pe.csv --campaign c", "cases/decomposed-accents")
    assert scores(run) == {"m": 0}
    run("import dataset --name d --language en-de --source src.en --reference ref.de --model o=out.de")
    (row,) = run("metrics d --metric bleu --json")
    assert (row["score"], "unicode:nfc" in row["signature"]) == (pytest.approx(100), True)


def test_tokenised_outputs_are_marked_beside_their_score(run):
    files = "--source src.de --reference ref.en --model o=out.en"
    run(f"import dataset --name d --language de-en {files}", "cases/tokenized-output-no-warning")
    assert [row["note"] for row in run("metrics d --metric bleu --json")] == ["looks tokenised"]
