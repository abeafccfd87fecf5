"""The views hold what the pages show, and the manual describes exactly them."""

import re

import duckdb
import pandas as pd
import pytest

from evalcore import Project
from evalcore.formats.source import Upload
from evalcore.paths import ROOT
from evalcore.sql.saved import examples
from evalcore.sql.views import VIEWS
from tests.support import add_dataset, finish

PRESETS = ("da-wmt", "mqm-data-to-text", "pairwise")


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """The project, and a snapshot of it: one sandbox for each query would take seconds."""
    folder = tmp_path_factory.mktemp("views")
    with Project(folder / "judged.duckdb") as project:
        add_dataset(project, models=("alpha", "beta", "gamma"))
        project.add_person("Ana", email="ana@example.org", pay_rate=41.75)
        for preset in PRESETS:
            settings = {"segments": 12, "judgments_per_item": 2, "completion_code": "PAYME"}
            project.create_campaign(preset, ["news"], preset, ["Ana", "Bo"], settings)
            finish(project, preset)
        project.create_campaign("unstarted", ["news"], "gf", ["Cy"], {"min_words": 3})
        project.exclude("pairwise", "Broken source", segment="s1")
        project.import_scores(Upload("loss.csv", b"segment,model,score\ns1,alpha,0.25\ns1,beta,0.5\n"), "news", "loss")
        with duckdb.connect(project.snapshot(folder / "snapshot.duckdb"), read_only=True) as copy:
            yield project, copy


def same(found, expected):
    pd.testing.assert_frame_equal(found, expected[found.columns].reset_index(drop=True), check_dtype=False)
    assert len(found)


@pytest.mark.parametrize("campaign", PRESETS)
def test_human_scores_are_those_of_the_pages(judged, campaign):
    project, copy = judged

    def own(columns, view, condition="true"):
        return copy.execute(f"SELECT {columns} FROM {view} WHERE campaign = ? AND {condition}", [campaign]).df()

    same(own("model, score, low, high, rank", "model_scores", "main"), project.report(campaign))
    same(own("segment, model, score", "output_scores", "main"), project.segment_scores(campaign))
    same(own("model, other, difference, p", "head_to_head"), project.head_to_head(campaign))
    same(own("evaluator, harshness, flags", "evaluators"), project.evaluator_quality(campaign))
    same(own("statistic, value", "agreement"), project.agreement(campaign))
    same(own("done, total", "campaigns"), project.progress(campaign))


def test_comparisons_add_up_to_the_win_rates(judged):
    project, copy = judged
    rates = copy.sql(
        """SELECT model, 100 * avg(CASE result WHEN 'win' THEN 1 WHEN 'tie' THEN 0.5 ELSE 0 END) AS score
           FROM comparisons WHERE counted GROUP BY model ORDER BY model"""
    )
    same(rates.df(), project.report("pairwise").sort_values("model"))
    assert copy.sql("SELECT segment, reason FROM exclusions").fetchall() == [("s1", "Broken source")]


def test_metrics_are_computed_unasked_but_for_ter(judged):
    project, copy = judged
    expected = project.metric_scores("news", ["bleu", "chrf", "loss"])
    same(copy.sql("SELECT model, metric, score, low, signature FROM model_metrics").df(), expected)
    query = "SELECT segment, model, score, higher_is_better FROM output_metrics WHERE metric = 'loss' ORDER BY model"
    assert copy.sql(query).fetchall() == [("s1", "alpha", 0.25, False), ("s1", "beta", 0.5, False)]
    project.metric_scores("news", ["ter"])
    counts = project.sql("SELECT metric, count(*) FROM output_metrics GROUP BY 1")
    assert dict(counts.to_numpy()) == {"bleu": 36, "chrf": 36, "ter": 36, "loss": 2}


def test_no_view_holds_pay_an_email_address_or_a_completion_code(judged):
    _, copy = judged
    assert not re.search(r"example\.org|41\.75\b|PAYME", str([copy.sql(f"FROM {view}").fetchall() for view in VIEWS]))


def test_the_examples_run_and_the_schema_is_true(judged):
    project, copy = judged
    assert all(copy.sql(query).df().columns.size for query in examples().values())
    described = copy.sql("SELECT table_name, column_name, data_type FROM information_schema.columns").fetchall()
    untyped = [{row[:2] for row in rows} for rows in (described, map(tuple, project.sql_schema().to_numpy()))]
    assert untyped[0] == untyped[1]


def test_the_manual_lists_every_view_and_only_columns_that_exist(judged):
    columns = judged[0].sql_schema().groupby("view")["column"].apply(set)
    listed = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", (ROOT / "docs/sql.md").read_text().split("## Results")[0], re.M)
    assert sorted(view for view, _ in listed) == sorted(VIEWS)
    assert [
        (view, name) for view, own in listed for name in re.findall(r"`(\w+)`", own) if name not in columns[view]
    ] == []
    protocols = (ROOT / "docs/protocols.md").read_text()
    assert set(re.findall(r"^\| \[.*`(\w+)` \|$", protocols, re.M)) <= VIEWS.keys()
