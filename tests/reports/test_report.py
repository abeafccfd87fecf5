import numpy as np
import pandas as pd
import pytest
import scikits.bootstrap

from evalcore.errors import InvalidInput, NotFound
from tests.reports.judged import PRESETS, bring, crossed, ratings, scores, worked_example
from tests.support import add_dataset, finish


def test_the_worked_example_and_its_parts(project):
    worked_example(project)
    whole = project.report("c", measure=["mqm", "Accuracy", "fluency"])
    assert scores(whole, "measure") == pytest.approx({"mqm": 82, "accuracy": 85, "fluency": 97})
    assert whole[["segments", "judgments", "rank", "cluster"]].iloc[0].tolist() == [2, 4, 1, 1]
    assert whole["low"].isna().all()
    assert scores(project.report("c", "error type"), "error_type") == pytest.approx(
        {"Accuracy/Inaccuracy Intrinsic": 8, "Accuracy/Omission": 7, "Fluency/Duplication": 3}
    )
    assert scores(project.report("c", "severity"), "severity") == pytest.approx({"Critical": 7, "Major": 6, "Minor": 5})
    assert scores(project.report("c", "evaluator"), "evaluator") == pytest.approx({"A": 74, "B": 90})
    assert project.report("c", "error_type,severity")["score"].sum() == pytest.approx(18)
    assert project.report("c", "severity", "accuracy")["score"].sum() == pytest.approx(15)
    assert project.crosstab("c", "model", "severity")["Total"].tolist() == pytest.approx([18])


def test_a_filter_narrows_the_errors_and_keeps_the_clean_outputs(project):
    worked_example(project)
    for where, penalty in [
        ({"error_type": "accuracy"}, 15),
        ({"error_type": ["omission", "Fluency/Duplication"]}, 10),
        ({"severity": "MINOR", "error_type": "Accuracy"}, 2),
        ({"error_type": "Word Order"}, 0),
    ]:
        assert project.report("c", where=where)[["score", "judgments"]].iloc[0].tolist() == pytest.approx([penalty, 4])
        assert not project.describe_measure("c", where=where).higher_is_better


def test_a_mistake_is_refused_with_the_choices(project):
    bring(project, crossed({"a": 50, "b": 60}, 3))
    for options, error, message in [
        ({"where": {"model": "z"}}, NotFound, "a, b"),
        ({"where": {"colour": "red"}}, InvalidInput, "evaluator"),
        ({"measure": "bleu"}, NotFound, "da, da_z"),
        ({"by": "model,system"}, InvalidInput, "'system'"),
        ({"by": "severity"}, InvalidInput, "no error types"),
    ]:
        with pytest.raises(error, match=message):
            project.report("c", **options)


def test_evaluators_are_averaged_first_and_datasets_pooled_beside_their_average(project):
    rows = [("1", "m", "x", 10, "d"), ("1", "m", "y", 30, "d"), ("2", "m", "x", 50, "d"), ("1", "m", "x", 80, "e")]
    bring(project, ratings(rows, "dataset"))
    assert project.report("c")["score"].tolist() == pytest.approx([50])
    assert project.crosstab("c").iloc[0].tolist() == ["m", 35, 80, 57.5]
    outputs = project.segment_scores("c")
    assert outputs["score"].tolist() == [20, 50, 80]
    assert outputs["numerator"].sum() / outputs["denominator"].sum() == pytest.approx(50)


def test_z_scores_ignore_filters_and_are_never_pooled_across_languages(project):
    table = pd.concat(
        crossed({"a": level, "b": level + 10}, 12, seed=level).assign(language=language)
        for language, level in (("de-en", 30), ("fr-en", 70))
    ).reset_index(drop=True)
    bring(project, pd.concat([table, ratings([(s, "a", "flat", 50, "de-en") for s in ("s1", "s2")], "language")]))
    own = table.groupby(["evaluator", "language"])["score"]
    expected = ((table["score"] - own.transform("mean")) / own.transform("std")).groupby([table.model, table.language])
    found = project.report("c", measure="da_z", where={"model": "a"})
    assert scores(found, "language") == pytest.approx(expected.mean()["a"].to_dict())
    assert "flat" in " ".join(found.attrs["notes"])
    assert "Average" not in project.crosstab("c", "model", "language", "da_z")


@pytest.mark.parametrize(("preset", "standardised"), [("da-wmt", [60, 80, 70, 10]), ("da-appraise", [60, 80, 70])])
def test_what_enters_a_standardisation(project, preset, standardised):
    rows = [
        ("1", "a", "x", 60, "test", ""),
        ("2", "a", "x", 80, "test", ""),
        ("1", "a", "x", 70, "control", "repeat"),
        ("2", "a", "x", 10, "control", "damaged"),
        ("3", "a", "x", 0, "practice", ""),
    ]
    bring(project, ratings(rows, "purpose", "control"), preset=preset)
    z = (72.5 - np.mean(standardised)) / np.std(standardised, ddof=1)
    assert project.report("c", measure=["da", "da_z"])["score"].tolist() == pytest.approx([72.5, z])


def test_an_exclusion_shows_at_once_and_discards_put_it_back(project):
    table = bring(project, crossed({"a": 50}, 5))
    before = project.report("c")
    project.exclude("c", "careless", evaluator="bob")
    assert project.report("c")["score"][0] == pytest.approx(table["score"][table["evaluator"] == "ann"].mean())
    pd.testing.assert_frame_equal(project.report("c", discards=True), before)


def test_intervals_resample_segments_whether_a_table_is_dense_or_sparse(project):
    rng = np.random.default_rng(0)
    rows = [
        (f"{e}-{s}", "a", f"e{e}", min(100, int(rng.lognormal(2, 0.8))))
        for e in range(30)
        for s in range(9 + e % 3 * 15)
    ]
    table = bring(project, ratings(rows))
    found = project.report("c", "evaluator").set_index("evaluator")
    assert found["note"][["e0", "e1", "e2"]].tolist() == ["too few segments", "approximate: fewer than 30 segments", ""]
    cells = [(found.loc[name], table["score"][table["evaluator"] == name]) for name in ("e1", "e29")]
    few = ["e1", "e2", "e4"]
    pooled = project.report("c", where={"evaluator": few}).iloc[0], table["score"][table["evaluator"].isin(few)]
    for cell, values in [*cells, pooled]:
        low, high = scikits.bootstrap.ci(values.to_numpy(), np.mean, seed=1)
        assert [cell["low"], cell["high"]] == pytest.approx([low, high], abs=0.06 * (high - low))
    project.import_frame(pd.DataFrame({"segment": ["1"], "source": "s", "model": "m", "output": "o"}), "other", "en")
    pd.testing.assert_frame_equal(project.report("c", "evaluator").set_index("evaluator"), found)


def test_repeating_every_judgment_adds_no_certainty_and_documents_are_the_unit(project):
    table = crossed({"a": 50, "b": 55}, 60, ["ann"])
    table["document"] = table["segment"].str[1:].astype(int) // 5
    table["score"] += table["document"] * 2
    bring(project, table, resample="segment")
    bring(project, pd.concat([table, table.assign(evaluator="bob")]), "twice", resample="segment")
    bring(project, table, "documents")
    once, twice, documents = (project.report(name) for name in ("c", "twice", "documents"))
    assert twice["low"].tolist() == pytest.approx(once["low"].tolist())
    assert (documents["high"] - documents["low"] > 1.3 * (once["high"] - once["low"])).all()
    pair = project.head_to_head("documents").iloc[0]
    assert pair[["better", "segments", "note"]].tolist() == ["b", 60, "approximate: fewer than 30 documents"]
    few = project.ranking("documents", where={"document": ["0", "1", "2", "3", "4"]})
    assert few.attrs["verdict"].endswith("on these 5 documents.")
    assert few["note"][0] == "approximate: fewer than 30 segments"


def test_only_campaigns_that_are_scored_alike_are_pooled(project):
    worked_example(project)
    bring(project, crossed({"a": 40}, 12), "german")
    bring(project, crossed({"a": 80}, 12, ["cy"]), "french", language="fr-en")
    assert project.compatible_campaigns("german") == ["french"]
    both = project.report(["german", "french"], "language")
    assert both["score"].tolist() == [project.report(name)["score"][0] for name in ("german", "french")]
    assert "harshness" in both.attrs["notes"][0]
    assert project.report(["german", "french"], where={"campaign": "french"})["judgments"][0] == 12
    with pytest.raises(InvalidInput, match="scored differently"):
        project.report(["german", "c"])


def test_scores_against_a_model_attribute(project):
    bring(project, crossed({"a": 50, "b": 60, "c": 70}, 3))
    project.set_model_attribute("parameters", {"a": "220M", "b": "1,500,000,000", "c": 7})
    project.set_model_attribute("parameters", {"c": ""})
    for values in ({"a": "1", "z": "2"}, {"a": "1,5B"}, {"a": "nan"}, {"a": "B"}):
        with pytest.raises((InvalidInput, NotFound)):
            project.set_model_attribute("parameters", values)
    found = project.score_against("c", "parameters")
    assert found[["model", "value", "rank"]].to_numpy().tolist() == [["a", 2.2e8, 3], ["b", 1.5e9, 2]]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_protocol_reports_with_no_judgment_and_with_all(project, preset):
    project.create_campaign("c", [add_dataset(project)], preset, ["ann", "bob", "cy"])
    operations = (
        "report",
        "ranking",
        "head_to_head",
        "stopping",
        "robustness",
        "crosstab",
        "segment_scores",
        "judgments",
    )
    for operation in operations:
        assert getattr(project, operation)("c").empty
    assert project.findings("c") == []
    finish(project, "c", {"alpha": 0.95, "beta": 0.3, None: 0.1})
    for operation in operations:
        assert len(getattr(project, operation)("c"))
    assert project.report("c")["model"][0] == "alpha"
    assert "simulated" in project.ranking("c").attrs["notes"][0]
    for measure in project.protocol("c").measures():
        assert project.report("c", "model,evaluator", measure.name)["score"].notna().all()
    assert all(len(finding.table) for finding in project.findings("c", {"dataset": "news"}))
