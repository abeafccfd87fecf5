"""The audit, on simulated judges whose faults are known."""

import numpy as np
import pandas as pd
import pytest

from evalcore.formats.source import Upload
from evalcore.judges.audit import tables
from evalcore.stats import concordance
from tests.judges.endpoint import Endpoint
from tests.support import SHARED, finish, needs_shared, table


def upload(frame):
    return Upload("table.csv", frame.to_csv(index=False).encode())


def figures(audit):
    return audit.table.set_index(["figure", "subject"])


def test_each_kind_of_judge_gets_its_verdict(project):
    rng, texts = np.random.default_rng(1), table(segments=150, models=("a", "b", "c", "d", "e"), documents=50)
    padding = rng.integers(0, 30, len(texts))
    texts["output"] += [" so" * count for count in padding]
    truth = 50 + texts["model"].map({"a": 8, "b": 4, "c": 0, "d": -4, "e": -8}) + rng.normal(0, 8, len(texts))

    def noisy(spread, bias=0):
        return (truth + bias + rng.normal(0, spread, len(texts))).clip(0, 100).round(2)

    people = pd.concat([texts.assign(evaluator=name, score=noisy(8)) for name in ("Ana", "Bo")])
    project.import_judgments(upload(people), "c", language="de-en", dataset="news")
    project.import_judgments(
        upload(texts.assign(evaluator="llm", score=noisy(4, 6 * (texts["model"] == "c")))),
        "labels", dataset="news", origin="model-labelled",
    )  # fmt: skip
    timid = texts.assign(evaluator="shy", score=(noisy(4) + 50) / 2)
    project.import_judgments(upload(timid), "timid", dataset="news", origin="model-labelled")
    metrics = {"sharp": noisy(4) / 7, "errors": 100 - noisy(20), "noise": rng.random(len(texts)), "flat": 0 * truth}
    for name, scores in (metrics | {"wordy": noisy(4, padding / 2)}).items():
        project.import_scores(upload(texts[["segment", "model"]].assign(score=scores)), "news", name)

    audits = {name: project.audit_judge("c", name) for name in project.judges("c")["judge"]}
    assert {name: audit.trust for name, audit in audits.items()} == {
        "labels": "as_an_aid", "sharp": "as_an_evaluator", "errors": "as_an_aid", "noise": "no", "flat": "no",
        "wordy": "as_an_aid", "timid": "as_an_aid",
    }  # fmt: skip
    assert "overrates c" in audits["labels"].verdict
    assert "gaps between the models look smaller" in audits["timid"].verdict
    assert "favours longer outputs" in audits["wordy"].verdict
    assert "agrees less" in audits["errors"].verdict
    assert "overrates" not in audits["errors"].verdict
    sharp, bias = figures(audits["sharp"]), figures(audits["labels"]).loc["model", "c"]
    assert bias["low"] < 6 * 4 / 5 < bias["high"]
    # Noise of half a person's is that of four people's average.
    assert sharp.loc["panel", ""]["low"] < 4 < sharp.loc["panel", ""]["high"]
    assert sharp.loc["judge", "(all)"]["value"] == pytest.approx(
        np.corrcoef([*metrics["sharp"]] * 2, people["score"])[0, 1]
    )
    both = people["score"].to_numpy()
    assert sharp.loc["people", "(all)"]["value"] == pytest.approx(np.corrcoef(both, np.roll(both, len(texts)))[0, 1])


def test_a_judge_that_prefers_the_first_output_is_caught(project):
    project.import_frame(table(segments=32, documents=32), "news", "de-en")
    project.create_campaign("c", ["news"], "pairwise", ["Ana"])
    finish(project, "c", {"alpha": 0.7, "beta": 0.6})
    with Endpoint(lambda texts: {"better": "first"}) as endpoint:
        project.judge("c", endpoint.url, "j")
    audit = project.audit_judge("c", "j")
    assert audit.trust == "no"
    assert figures(audit).loc[["first_judge", "swayed"]][["value", "outputs"]].to_numpy().tolist() == [[100, 32]] * 2


def test_error_types_are_compared_and_suggestions_void_the_audit(project):
    project.import_frame(table(segments=16, documents=16), "news", "de-en")
    project.create_campaign("c", ["news"], "mqm-wmt21", ["Ana", "Bo"])
    finish(project, "c")

    def answer(texts):
        marked = [{"words": word, "type": "Mistranslation", "severity": "Major"} for word in ("river", "market")]
        return {"errors": [error for error in marked if error["words"] in texts["output"]]}

    with Endpoint(answer) as endpoint:
        project.judge("c", endpoint.url, "j")
    audit = project.audit_judge("c")
    penalties = project.report("c", by=["error_type"]).set_index("error_type")["score"]
    found = figures(audit).loc["people_penalty"]["value"]
    assert found.to_dict() == pytest.approx(penalties[penalties > 0].to_dict())
    assert list(tables.agreement(audit.table, by_type=True)["Error type"]) == list(found.index)
    project.create_campaign("aided", ["news"], "mqm-wmt21", ["Cy"], {"suggestions_from": "c/j"})
    finish(project, "aided")
    assert "started from this judge's suggestions" in project.audit_judge("aided").verdict


def test_a_judge_as_noisy_as_one_person_is_worth_one():
    assert concordance.panel(np.array([0.5]), np.array([0.5])) == pytest.approx([1])


@needs_shared
def test_gemba_on_wmt23(project):
    project.import_dataset(SHARED / "wmt23", "wmt23")
    audit = project.audit_judge("wmt23", "GEMBA-MQM-src")
    assert "overrates GPT4-5shot" in audit.reasons["he-en"]  # the judge is GPT-4 itself
    assert audit.trust == "as_an_aid"
    gains = audit.table.set_index("figure")["value"]
    assert gains["comparison"].between(1.05, 1.4).all()
