"""Public files, unedited, against the figures that their authors printed."""

import json
from functools import cache

import pytest

from evalcore.errors import InvalidInput
from tests.exchange.files import scores
from tests.support import SHARED, needs_shared, rows

pytestmark = needs_shared


@cache
def expected():
    return json.loads((SHARED / "expected.json").read_text())


def by_segment(project, measure):
    found = project.segment_scores("c", measure)
    return dict(zip(zip(found["model"], found["segment"], strict=True), found["score"], strict=True))


def test_ted(project):
    def ours(name):
        return {"ref-A": "ref", "ref-B": "refB"}.get(name, name)

    project.import_judgments(SHARED / "mqm/mqm_ted_zhen.tsv", "c", language="zh-en")
    systems = {ours(name): s["reproduced"] for name, s in expected()["mqm"]["mqm_ted_zhen"]["systems"].items()}
    assert scores(project, "c") == pytest.approx(systems, abs=1e-6)
    lines = map(str.split, (SHARED / "mqm/mqm_ted_zhen.avg_seg_scores.tsv").read_text().splitlines()[1:])
    published = {(ours(system), segment): -float(score) for system, score, segment in lines if score != "None"}
    assert len(published) == 7935
    assert by_segment(project, "mqm") == pytest.approx(published, abs=1e-6)
    parts = project.report("c", ["model", "error_type"]).groupby("model")["score"].sum()
    assert parts.to_dict() == pytest.approx(systems, abs=1e-6)


@pytest.mark.parametrize(("preset", "weights"), [(None, "2023"), ("mqm-wmt21", "2021")])
def test_three_raters_of_2023(project, preset, weights):
    name = "sxs_mqm_generalMT2023_ende.3ratingsPerSegment"
    project.import_judgments(SHARED / f"mqm/{name}.tsv.gz", "c", preset)
    assert scores(project, "c") == pytest.approx(expected()["mqm"][name][f"computed_{weights}_weights"], abs=1e-6)


def test_the_quoted_dialect_of_2020(project):
    project.import_judgments(SHARED / "mqm/mqm_newstest2020_ende.source-errors.tsv", "c")
    assert rows(project, "SELECT count(*) FROM errors") == [(872,)]
    assert rows(project, "SELECT DISTINCT source[-22:] FROM outputs WHERE segment = '609'") == [
        (' a "serious" proposal.',)
    ]


@pytest.mark.parametrize("path", ["wmt21-wikipedia/ad-latest.csv", "wmt21-crowd/ad-csen-good-raw.restored.csv"])
def test_wmt_da(project, path):
    project.import_judgments(SHARED / "da" / path, "c")
    folder = path.partition("/")[0]
    published = {
        (name.partition("/")[2], model): figures["published"]
        for name, table in expected()["da"].items()
        if name.startswith(folder)
        for model, figures in table["systems"].items()
    }
    for measure, key in (("da", "raw"), ("da_z", "z")):
        wanted = {cell: figures[key] for cell, figures in published.items()}
        assert scores(project, "c", measure, ["language", "model"]) == pytest.approx(wanted, abs=1e-6)


def test_the_file_of_z_scores_is_refused(project):
    with pytest.raises(InvalidInput, match="z-scores"):
        project.import_judgments(SHARED / "da/wmt21-crowd/ad-csen-good-stnd.csv", "c")


def test_appraise(project):
    path = "wmt22-appraise/WMT22.Appraise.SegLvlLivSrc.20221031.filtered.csv"
    project.import_judgments(SHARED / "da" / path, "c")
    for measure, key in (("da", "raw"), ("da_z", "z")):
        found = {model: score for (_, model), score in scores(project, "c", measure, ["language", "model"]).items()}
        assert found == pytest.approx({m: s[key] for m, s in expected()["da"][path]["computed"].items()}, abs=1e-6)


def test_esa(project):
    project.import_judgments(SHARED / "da/esa/240315rc5ESA.scores.csv", "c")
    lines = map(str.split, (SHARED / "da/esa/en-de.ESA-1.seg.score").read_text().splitlines())
    published = {(model, str(n % 557)): float(score) for n, (model, score) in enumerate(lines) if score != "None"}
    assert len(published) == 2691
    assert by_segment(project, "esa") == published


def test_hter(project):
    stem = SHARED / "post-editing/mlqe-pe-ro-en/test20"
    project.import_judgments(f"{stem}.pe", "c", None, "ro-en", source=f"{stem}.src", models={"mt": f"{stem}.mt"})
    found = [hter for (hter,) in rows(project, "SELECT hter / 100 FROM edits ORDER BY segment::INT")]
    assert len(found) == 1000
    assert found == pytest.approx(list(map(float, stem.with_suffix(".hter").read_text().split())), abs=1e-6)


def test_gap_filling(project):
    project.import_judgments(SHARED / "gap-filling/tat-rus/answers.derived.csv", "c", columns={"density": "dataset"})
    found = {f"{d[2:]}-{hint}": rate for (d, hint), rate in scores(project, "c", by=["dataset", "model"]).items()}
    conditions = expected()["gap_filling"]["tat-rus"]["conditions"]
    wanted = {name: rates["computed_pooled_ignoring_case_and_edge_spaces"] for name, rates in conditions.items()}
    assert found == pytest.approx(wanted, abs=0.006)


def test_webnlg_ratings_join_their_texts(project):
    folder = SHARED / "d2t/webnlg2020-en"
    outputs = {path.stem: path for path in folder.glob("outputs/*")}
    project.import_dataset(folder / "test-sample.xml", "c", "en", models=outputs)
    for path in folder.glob("ratings/*"):
        assert "segment" not in project.import_judgments(path, "c").added
    systems = expected()["d2t"]["webnlg2020-en"]["systems"]
    for question in ("Correctness", "DataCoverage", "Fluency", "Relevance", "TextStructure"):
        wanted = {model: figures["reproduced"]["raw"][question] for model, figures in systems.items()}
        assert scores(project, "c", question) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize(
    ("path", "outputs", "counts"),
    [
        ("d2t/e2e/testset_w_refs.csv", "d2t/e2e/outputs/*", (630, 4693, 3150)),
        ("d2t/totto/dev_sample.jsonl", "d2t/totto/output*", (5, 15, 5)),
        ("d2t/totto/train_sample.jsonl", "none", (3, 3, 0)),
        ("d2t/wikibio/test.box", "d2t/wikibio/*.summary", (100, 0, 100)),
        ("gourmet/da-examples/evaluationData1.json", "none", (5, 5, 5)),
        ("gourmet/da-examples/evaluationData2.json", "none", (0, None, 0)),
        ("gourmet/gf-example.converted.json", "none", (36, 36, 36)),
    ],
)
def test_corpora(project, path, outputs, counts):
    project.import_dataset(SHARED / path, "d", models={file.stem: file for file in SHARED.glob(outputs)})
    assert rows(project, "SELECT count(*), sum(len(refs)), (SELECT count(*) FROM model_outputs) FROM segments") == [
        counts
    ]
