"""Published tables, from the public files behind them."""

import json
import re

import numpy as np
import pytest
import scikits.bootstrap

from evalcore import Project
from tests.reports.judged import scores
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def expected(section, name):
    return json.loads((SHARED / "expected.json").read_text())[section][name]


def published_name(model):
    return {"ref": "ref-A", "refB": "ref-B"}.get(model, model)


@pytest.fixture(scope="module")
def ted(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("ted") / "ted.duckdb") as project:
        project.import_judgments(SHARED / "mqm/mqm_ted_zhen.tsv", "ted", language="zh-en")
        yield project


def test_teds_system_and_segment_scores(ted):
    systems = {name: row["reproduced"] for name, row in expected("mqm", "mqm_ted_zhen")["systems"].items()}
    found = scores(ted.report("ted"), "model")
    assert {published_name(model): score for model, score in found.items()} == pytest.approx(systems, abs=1e-6)
    assert ted.report("ted", "model,error_type").groupby("model")["score"].sum().to_dict() == pytest.approx(found)

    lines = (SHARED / "mqm/mqm_ted_zhen.avg_seg_scores.tsv").read_text().splitlines()[1:]
    published = {(m, s): -float(score) for m, score, s in (re.split(r"\s+", line) for line in lines) if score != "None"}
    outputs = scores(ted.segment_scores("ted"), "model", "segment")
    assert len(outputs) == 7935
    assert {(published_name(m), s): score for (m, s), score in outputs.items()} == pytest.approx(published, abs=1e-6)


def test_teds_intervals_agree_with_scikits(ted):
    table = ted.report("ted", "model,error_type").set_index(["model", "error_type"])
    for model, kind in [("SMU", "Accuracy/Mistranslation"), ("refB", "Fluency/Grammar"), ("ref", "Style/Awkward")]:
        values = ted.segment_scores("ted", where={"model": model, "error_type": kind})["score"].to_numpy()
        low, high = scikits.bootstrap.ci(values, np.mean, seed=1)
        assert table.loc[(model, kind), ["low", "high"]].tolist() == pytest.approx([low, high], abs=0.06 * (high - low))


def test_three_raters_are_averaged(project):
    name = "sxs_mqm_generalMT2023_ende.3ratingsPerSegment"
    project.import_judgments(SHARED / f"mqm/{name}.tsv.gz", "c", language="en-de")
    assert scores(project.report("c"), "model") == pytest.approx(
        expected("mqm", name)["computed_2023_weights"], abs=1e-6
    )


@pytest.mark.parametrize(
    ("folder", "file", "pairs"),
    [
        ("wikipedia", "ad-latest.csv", ["hi-bn", "xh-zu", "zu-xh"]),
        ("crowd", "ad-csen-good-raw.restored.csv", ["cs-en"]),
    ],
)
def test_wmt21s_tables_and_clusters(project, folder, file, pairs):
    project.import_judgments(SHARED / f"da/wmt21-{folder}" / file, "c")
    for language in pairs:
        published = expected("da", f"wmt21-{folder}/{language}")
        table = project.report("c", measure=["da", "da_z"], where={"language": language})
        ranking = project.ranking("c", where={"language": language}).set_index("model")
        assert set(ranking.index) == set(published["systems"])
        for model, row in published["systems"].items():
            row, own = row["published"], table[table["model"] == model]
            assert own["score"].tolist() == pytest.approx([row["raw"], row["z"]], abs=1e-6)
            assert own[["segments", "judgments"]].iloc[0].tolist() == [row["segments"], row["judgments"]]
            assert ranking["wins"][model] == row["wins"]
            ranks = ranking["rank"][ranking["cluster"] == own["cluster"].iloc[0]]
            assert [ranks.min(), ranks.max()] == row["cluster"]
