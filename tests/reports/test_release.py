"""The gate, what changed and the trend. Each output ends in the rating that a fair evaluator gives it."""

import json
from random import Random

import pandas as pd
import pytest
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.demo.simulation import simulate
from evalcore.errors import InvalidInput, NotFound
from evalcore.protocols.da.protocol import DaAnswer
from tests.reports.judged import ERROR_COLUMNS, PRESETS, bring, crossed, ratings
from tests.support import finish, table

ONCE = {"judgments_per_item": 1, "together": True}


def add(project, shifts, segments=100, dataset="news", language="de-en"):
    """`shifts` gives, for each model, what it adds to the baseline's rating of a segment, or None for the same text."""
    rows = []
    for number in range(segments):
        base = Random(number).randrange(50, 80)
        for model, shift in {"old": lambda number: None, **shifts}.items():
            moved = shift(number)
            text = f"Text {number} {base}" if moved is None else f"Text {number} by {model} {base + moved}"
            rows.append({"segment": f"s{number}", "source": f"Quelle {number}", "model": model, "output": text})
    project.import_frame(pd.DataFrame(rows), dataset, language)


def rate(project, campaign, harshness=0, only=None, **options):
    def answer(item, rng):
        score = int(item.output.split()[-1]) - harshness
        return DaAnswer(scores={"adequacy": score, "fluency": score})

    for name in only or project.links(campaign)["evaluator"]:
        simulate(project.store, campaign, name, answer=answer, **options)


def second_round(project, datasets=("news",), teams=(["ann"], ["bob"])):
    project.create_campaign("one", list(datasets), "da", teams[0], ONCE | {"models": ["old"]})
    rate(project, "one")
    project.create_next_round("two", "one", ["new"], "old", teams[1])


def every(nth, shift):
    return lambda number: shift + number % 3 - 1 if number % nth == 0 else None


def test_identical_texts_pass_with_no_work_even_with_no_margin(project):
    add(project, {"new": lambda number: None}, 12)
    project.create_campaign("c", ["news"], "da", ["ann"])
    found = project.gate("c", "new", "old", margin=0)
    assert found.attrs["outcome"] == "pass"
    assert found[["change", "low", "high", "changed"]].values.tolist() == [[0, 0, 0, 0]]


@pytest.mark.parametrize(("segments", "outcome"), [(30, "undecided"), (150, "pass")])
def test_a_few_ties_pass_only_where_even_serious_faults_could_not_matter(project, segments, outcome):
    rows = [(s, m, "ann", 70, f"{s} {m if s < 4 else ''}") for s in range(segments) for m in ("old", "new")]
    bring(project, ratings(rows, "output"), preset="da")
    assert project.gate("c", "new", "old").attrs["outcome"] == outcome


def test_unfinished_work_is_not_diluted_and_a_harsher_team_changes_nothing(project):
    add(project, {"new": every(2, -10)})
    second_round(project)
    assert project.gate("two").attrs["outcome"] == "undecided"
    rate(project, "two", 20, screens=3)
    early = project.gate("two")
    assert (early.attrs["outcome"], early["judged"][0], early["changed"][0]) == ("undecided", 3, 50)
    assert early["change"][0] == pytest.approx(-5, abs=0.5)
    rate(project, "two", 20, screens=9)
    assert project.gate("two").attrs["outcome"] != "pass"
    assert project.head_to_head("two")["difference"][0] == pytest.approx(-project.gate("two")["change"][0])
    assert not project.stopping("two", margin=3)["status"].eq("too close to matter").any()
    rate(project, "two", 20)
    found = project.gate("two")
    assert (found.attrs["outcome"], found["change"][0]) == ("fail", pytest.approx(-5))
    assert project.gate("two", margin=7).attrs["outcome"] == "pass"

    steps = project.trend().set_index(["campaign", "model"])
    assert steps.loc[("two", "old"), "score"] == pytest.approx(steps.loc[("one", "old"), "score"] - 10)
    assert steps.loc[("two", "new"), ["total", "comparable", "note"]].tolist() == [
        pytest.approx(found["change"][0]), False, "the team changed",
    ]  # fmt: skip


def test_the_figures_are_those_of_the_ranking(project):
    judged = crossed({"a": 60, "b": 66, "c": 50}, 60, [f"e{n}" for n in range(12)], noise=25)
    bring(project, judged[(judged["evaluator"] < "e4") | (judged["model"] == "b")].sample(frac=0.2, random_state=0))
    pair = project.head_to_head("c").set_index(["model", "other"]).loc["b", "c"]
    assert project.gate("c", "c", "b")[["change", "low", "high", "p"]].iloc[0].tolist() == pytest.approx(
        [-pair["difference"], -pair["high"], -pair["low"], pair["p"]]
    )


def test_the_earlier_team_is_no_source_of_doubt(project):
    add(project, {"new": every(3, -12)}, 72)
    second_round(project, teams=([f"a{n}" for n in range(10)], [f"b{n}" for n in range(10)]))
    rate(project, "two")
    assert project.gate("two").attrs["outcome"] == "fail"
    assert project.head_to_head("two")["p"][0] < 0.001


def test_discarding_changed_texts_brings_no_pass_nearer(project):
    add(project, {"new": every(10, -30)}, 20)
    project.create_campaign("c", ["news"], "da", ["ann"], ONCE | {"baseline": "old"})
    rate(project, "c")
    for segment, change in (("s0", -3), ("s10", float("nan"))):
        project.exclude("c", segment=segment, reason="Unreadable")
        found = project.gate("c")
        assert (found.attrs["outcome"], found["change"][0]) == ("undecided", pytest.approx(change, nan_ok=True))


def test_a_language_that_nobody_has_begun_holds_the_gate_and_a_bad_one_fails_it(project):
    add(project, {"new": every(2, 15)}, 60)
    add(project, {"new": every(2, -10)}, 60, "wiki", "fr-en")
    speaks = {"evaluator_languages": {"ann": ["de-en"], "bob": ["fr-en"]}}
    project.create_campaign("c", ["news", "wiki"], "da", ["ann", "bob"], ONCE | speaks | {"baseline": "old"})
    rate(project, "c", only=["ann"])
    assert project.gate("c")["note"][0] == "no changed text has been judged in wiki"
    assert project.gate("c", by="language")["outcome"].tolist() == ["undecided", "pass", "undecided"]
    rate(project, "c")
    whole = project.gate("c")
    assert whole.attrs["outcome"] == "pass"
    assert any("worse than old in French → English" in note for note in whole.attrs["notes"])
    project.update_settings("c", {"gate_by": "language", "margin": 3})
    assert project.gate("c").attrs["verdict"] == (
        "Fail: new is worse than old in French → English, by more than the margin of 3."
    )
    assert project.gate("c", where={"language": "de-en"}).attrs["outcome"] == "pass"
    standardised = project.gate("c", measure="adequacy_z", by=())
    assert (standardised["language"].tolist(), standardised.attrs["margin"]) == (["de-en", "fr-en"], 0.1)
    assert project.gate("c", by="evaluator")["outcome"].tolist()[0] == "pass"


@pytest.mark.parametrize("preset", PRESETS)
def test_every_protocol_fails_a_far_worse_model_and_passes_a_far_better_one(project, preset):
    project.import_frame(table(30), "news", "de-en")
    project.create_campaign("c", ["news"], preset, ["ann", "bob"])
    finish(project, "c", {"alpha": 0.98, "beta": 0.05})
    assert project.gate("c", "beta", "alpha").attrs["outcome"] == "fail"
    assert project.gate("c", "alpha", "beta").attrs["outcome"] == "pass"
    assert project.changed_segments("c", "beta", "alpha")["became"][0] == "worse"


def test_errors_that_came_and_went_add_up_to_the_change(project):
    marks = {"old": [("Fluency/Grammar", "Minor")] * 12, "new": [("Accuracy/Mistranslation", "Major")] * 8}
    marks["new"] += [("Fluency/Grammar", "Minor")] + [("No-error", "No-error")] * 3
    rows = [(s, m, "ann", f"{m} text", *mark, 0, 3) for m in marks for s, mark in enumerate(marks[m])]
    bring(project, pd.DataFrame(rows, columns=ERROR_COLUMNS), preset="mqm-wmt21")
    assert project.changed_errors("c", "new", "old").values.tolist() == [
        ["Accuracy/Mistranslation", 8, 0, 0], ["Fluency/Grammar", 0, 11, 1],
    ]  # fmt: skip
    found = project.gate("c", "new", "old", by="error type")
    assert found["change"].tolist() == pytest.approx([29 / 12, 40 / 12, -11 / 12])
    assert found["outcome"].tolist()[1] == "fail"
    segments = project.changed_segments("c", "new", "old")
    assert segments["became"].tolist() == ["worse"] * 8 + ["no different"] + ["better"] * 3
    assert segments.loc[0, ["new_errors", "candidate_text"]].tolist() == [["Accuracy/Mistranslation"], "new text"]


def test_the_work_still_needed_does_not_depend_on_which_way_the_measure_runs(project):
    judged = crossed({"old": 60, "new": 59}, 40, ["ann"], noise=12)
    bring(project, judged, "up")
    bring(
        project,
        judged.assign(score=100 - judged["score"], score_name="score"),
        "down",
        "scores",
        quantities=[{"name": "score", "higher_is_better": False}],
    )
    up, down = (
        project.gate(name, "new", "old", margin=2).attrs["summary"].rpartition(". ")[2] for name in ("up", "down")
    )
    assert up == down
    assert "times as many segments" in up


def test_a_trend_starts_again_where_the_scheme_changed(project):
    add(project, {"new": every(2, 4), "newer": every(2, 10)}, 24)
    second_round(project, teams=(["ann"], None))
    rate(project, "two")
    project.create_next_round("three", "two", ["newer"])
    rate(project, "three")
    project.create_campaign("marked", ["news"], "mqm-wmt21", ["ann"], {"models": ["newer"]})
    finish(project, "marked")
    found = project.trend("news").drop_duplicates("campaign", keep="last").set_index("campaign")
    assert found["series"].tolist() == [1, 1, 1, 2]
    assert found["comparable"].tolist()[1:] == [True, True, False]
    assert found.loc["marked", "note"] == "another scheme than in three"
    assert found.loc["three", ["since", "change", "total"]].tolist() == ["old", pytest.approx(3), pytest.approx(5)]
    assert project.trend(by="language", like="marked")["campaign"].tolist() == ["marked"]


def test_the_command_exits_with_the_outcome_and_refuses_nonsense(project):
    bring(project, crossed({"good": 80, "bad": 50, "same": 80}, 12, ["ann"], noise=12))

    def run(options):
        line = ["gate", "c", *options.split(), "--json", "--db", str(project.path)]
        return CliRunner().invoke(app, line, catch_exceptions=False)

    for options, code in (("good --baseline bad", 0), ("bad --baseline good", 3), ("same --baseline good", 4)):
        result = run(f"--candidate {options}")
        assert result.exit_code == code
        assert result.stderr.lower().startswith(json.loads(result.stdout)[0]["outcome"])
    both = "--candidate good --baseline bad"
    for options, message in (
        ("--candidate good", "Name the baseline"), ("--baseline good", "Name the candidate"),
        ("--candidate good --baseline GOOD", "two different"), ("--candidate god --baseline bad", "no model 'god'"),
        (f"{both} --margin -1", "negative"), (f"{both} --margin nan", "margin"),
        (f"{both} --by colour", "no column"), (f"{both} --by model", "Name the models"),
    ):  # fmt: skip
        with pytest.raises((InvalidInput, NotFound), match=message):
            run(options)
