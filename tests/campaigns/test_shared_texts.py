"""Each distinct text is judged once, and counts for every model that gave it."""

from unicodedata import normalize

import pandas as pd
import pytest

from evalcore.errors import InvalidInput
from tests.campaigns.sharing import judge, release, repeating, scores
from tests.support import rows, table

APART = {"merge_identical": False}


def workload(project, campaign):
    return rows(project, "SELECT count(*) FROM workload WHERE campaign = ? AND purpose = 'test'", campaign)[0][0]


@pytest.mark.parametrize(
    ("preset", "settings"), [("da", {"repeat_share": 0.5}), ("mqm-wmt21", {"assignment": "pool"}), ("pairwise", {})]
)
def test_merging_changes_the_work_and_no_score(project, preset, settings):
    texts = repeating()
    project.import_frame(texts, "news", "de-en")
    once = project.create_campaign("once", ["news"], preset, 2, settings)
    apart = project.create_campaign("apart", ["news"], preset, 2, settings | APART)
    assert once.judgments + once.saved == apart.judgments and f"saves {once.saved} of" in once.savings[0]
    for name in ("once", "apart"):
        judge(project, name)
    sizes = texts.groupby("segment")["output"].nunique()
    assert workload(project, "once") == once.judgments == 2 * (2 * (sizes - 1) if preset == "pairwise" else sizes).sum()
    assert scores(project, "once") == scores(project, "apart")
    assert scores(project, "once", ["segment", "model"]) == scores(project, "apart", ["segment", "model"])
    if preset == "mqm-wmt21":
        assert scores(project, "once", ["model", "severity"]) == scores(project, "apart", ["model", "severity"])

    by_evaluator = project.report("once", by=["evaluator"]).set_index("evaluator")["judgments"]
    assert "repeat_share" in settings or by_evaluator.filter(like="evaluator-").sum() == once.judgments
    assert project.agreement("once")["items"].iloc[0] == once.judgments / 2
    seconds, ids, count = rows(
        project, "SELECT sum(seconds), count(DISTINCT judgment), count(*) FROM judgments "
        "WHERE campaign = 'once' AND purpose = 'test'",
    )[0]  # fmt: skip
    assert (seconds, ids, count) == (10 * once.judgments, apart.judgments, apart.judgments)
    shown = project.judgments("once", {"model": "gamma"}, page_size=100)
    assert shown["segment"].nunique() == 12 and shown["shared_with"].notna().any() and shown["parts"].map(len).all()

    project.import_judgments(project.export("once"), "again")
    assert scores(project, "again") == scores(project, "once")


def test_the_form_of_a_text_and_its_context(project):
    texts = table(6, documents=2)
    texts["output"] = [normalize(form, f"Café số {n} est fermé.") for n in range(6) for form in ("NFD", "NFC")]
    texts.loc[1, "output"] = "Autre chose."
    project.import_frame(texts, "news", "de-fr")
    assert project.plan_campaign(["news"], "esa", 1, {"context": 1}).saved == 4
    assert project.plan_campaign(["news"], "pe", 3).saved == 0
    assert project.plan_campaign(["news"], "mqm-data-to-text", 2, {"segments": 6}).saved == 0
    assert project.create_campaign("c", ["news"], "esa", 1).saved == 5
    project.exclude("c", "leaked", segment="s3", model="alpha")
    judge(project, "c")
    shown = project.judgments("c", {"model": "beta", "segment": ["s2", "s3"]})
    assert list(shown["output"]) == [texts["output"][2], texts["output"][4]]  # the characters that spans count


@pytest.mark.parametrize("preset", ["mqm-wmt21", "pairwise"])
def test_models_come_and_go(project, preset):
    texts = repeating(8)
    project.import_frame(pd.concat([texts, release(texts, "beta", "delta", ["s1"])]), "news", "de-en")
    for name, own in (("once", {}), ("apart", APART)):
        project.create_campaign(name, ["news"], preset, 1, own | {"models": ["alpha", "beta", "gamma"]})
        project.remove_models(name, ["alpha"])  # whose items were the ones shown
        project.exclude(name, "leaked", segment="s2", model="beta")
        judge(project, name)
        foretold = project.preview_change(name, "add_models", {"models": ["delta"]})
        assert project.add_models(name, ["delta"]) == foretold
        assert name == "apart" or foretold.judgments == (4 if preset == "pairwise" else 1) - 2 * (
            preset == "pairwise" and texts["output"][1] == texts["output"][2]
        )
        judge(project, name)
        project.exclude(name, "leaked", segment="s3", model="beta")
    by = ["segment", "model"]
    assert scores(project, "once", by) == scores(project, "apart", by)
    assert list(project.exclusions("once")["model"]) == ["beta", "beta"]
    for name in ("once", "apart"):
        for exclusion in project.exclusions(name)["exclusion"]:
            project.lift_exclusion(name, exclusion)
        judge(project, name)
    assert scores(project, "once", by) == scores(project, "apart", by)
    with pytest.raises(InvalidInput, match="too late"):
        project.remove_models("once", ["delta"])


def test_a_shared_judgment_does_not_link_two_teams(project):
    texts = table(60, ["old"], documents=60)
    project.import_frame(pd.concat([texts, release(texts, "old", "new", texts["segment"][:12])]), "news", "de-en")
    project.create_campaign("c", ["news"], "da", ["Ann"], {"models": ["old"]})
    judge(project, "c")
    project.reassign("c", "Ann")
    project.add_evaluators("c", ["Bo"])
    assert project.add_models("c", ["new"]).judgments == 12
    judge(project, "c", harshness=0.3)
    assert project.ranking("c")["rank"].isna().all()
