import re
from datetime import date, datetime, timedelta

import pytest

from evalcore.campaigns.monitoring.deadlines import lateness
from evalcore.cli import app
from evalcore.demo.simulation import simulate
from evalcore.errors import InvalidInput
from evalcore.numbers import fixed
from evalcore.store.session import now
from tests.serving import token_of
from tests.support import add_dataset, finish, rows

HOSTILE = "<script>alert(1)</script>"


def work(project, name, campaign="c", **options):
    simulate(project.store, campaign, name, lambda model, rng: 0.9 if model == "alpha" else 0.4, **options)


def age(project, days):
    """As if everything so far had happened so many days earlier."""
    moments = {"campaigns": "created_at", "people": "created_at", "changes": "made_at"}
    for table, column in (moments | {"submissions": "submitted_at", "answers": "submitted_at"}).items():
        project.store.write(lambda db, t=table, c=column: db.rows(f"UPDATE {t} SET {c} = {c} - to_days(?)", days))


def concerns(project, campaign="c"):
    return [(one.kind, one.sentence) for one in project.overview(campaign)[0].concerns]


def test_hours_and_cost_go_from_the_plan_to_the_time_sheet(project):
    project.add_person("Ana", pay_rate=30)
    project.add_person("Bo", pay_rate=60)
    design = [add_dataset(project, segments=20)], "da", ["Ana", "Bo", "Cy"], {"judgments_per_item": 3}
    planned = project.create_campaign("c", *design).effort
    each = 40 * 18 / 3600
    assert (planned.hours_left, planned.cost_left) == pytest.approx((3 * each, 90 * each))
    assert planned.forecast.startswith("The work should take about 36 minutes in all and cost about 18.00.")
    assert planned.forecast.endswith("The cost leaves out 1 evaluator who has no pay rate.")
    assert project.overview()[0].effort == planned

    work(project, "Ana", screens=30, seconds=100)
    work(project, "Bo", screens=20, seconds=10)
    [ana, bo, _], effort = project.timesheet("c")["active_minutes"] / 60, project.overview()[0].effort
    assert (effort.hours_spent, effort.cost_spent) == pytest.approx((ana + bo, 30 * ana + 60 * bo))
    assert effort.hours_left == pytest.approx(ana / 3 + bo + 40 * (ana + bo) / 50)
    assert effort.cost_left == pytest.approx(30 * ana / 3 + 60 * bo)

    viewer = project.acting_as(project.sign_in(token_of(project.invite("Vic")))[0])
    assert viewer.overview()[0].effort == effort.without_pay()
    assert "cost" in project.summary("c", cost=True)
    assert "cost" not in viewer.summary("c", cost=True) + project.summary("c")

    work(project, "Ana")
    work(project, "Bo")
    assert project.overview()[0].effort.cost_left is None  # and not 0, as Cy's work is still to come

    project.set_state("c", "closed")
    assert project.overview() == []
    assert project.overview("c")[0].effort.hours_left == 0


def test_a_pool_is_priced_before_anyone_holds_its_work(project):
    project.add_person("Ana", pay_rate=36)
    plan = project.create_campaign("c", [add_dataset(project)], "da", ["Ana"], {"assignment": "pool"})
    assert plan.effort.cost_left == project.overview()[0].effort.cost_left == pytest.approx(24 * 18 / 100)


def test_whoever_has_work_and_sends_none_is_named_until_it_is_seen_to(project):
    project.create_campaign("c", [add_dataset(project)], "da", ["Ana", "Bo", "Cy"])
    work(project, "Ana")
    work(project, "Bo", screens=2)
    assert concerns(project) == []
    age(project, 3)
    assert concerns(project) == [
        ("stalled", "Nothing has come from Bo for 3 days."),
        ("stalled", "The work of Cy has not been started after 3 days."),
    ]
    assert project.overview()[0].expected_finish is None
    project.reassign("c", "Cy")  # Ana had finished, so her wait starts now; Bo's does not start again
    assert concerns(project) == [("stalled", "Nothing has come from Bo for 3 days.")]
    project.set_state("c", "paused")
    assert concerns(project) == []
    project.set_state("c", "open")
    project.reassign("c", "Bo")
    assert [kind for kind, _ in concerns(project)] == ["unstaffed"]


def test_a_crowd_that_has_gone_quiet_is_reported_as_a_whole(project):
    project.create_campaign("c", [add_dataset(project)], "da", 0, {"assignment": "pool", "join_limit": 5})
    assert concerns(project) == []
    age(project, 2)
    assert concerns(project) == [("idle", "Nobody has sent a judgment for 2 days.")]


def test_what_waits_for_review_is_counted(project):
    project.create_campaign("c", [add_dataset(project)], "da", 2, {"disagreement": 5})
    finish(project, "c")
    assert dict(concerns(project))["complete"]
    assert f"on {len(project.disagreements('c'))} outputs" in dict(concerns(project))["disagreements"]
    assert project.overview()[0].verdict.text == project.ranking("c").attrs["verdict"]
    project.create_campaign("test", ["news"], "da", 2, {"qualification": 2})
    assert concerns(project, "test") == [("qualification", "Candidates cannot start until the answer key is complete.")]


@pytest.mark.parametrize(
    ("day", "done", "finish", "said"),
    [
        (2, 0, None, ""),
        (6, 60, 9, ""),
        (6, 40, 9, "40% of the work is done, and 50% of the time"),
        (6, 60, 12, "will miss its deadline of 10 March 2031"),
        (11, 99, None, "has passed, with 1 judgment still"),
        (11, 100, None, ""),
    ],
)
def test_a_round_is_late_by_its_pace_or_its_share(day, done, finish, said):
    launched, moment, end = (number and datetime(2031, 3, number) for number in (1, day, finish))
    found = lateness(date(2031, 3, 10), launched, moment, end, done, 100)
    assert said in found and bool(said) == bool(found)


def test_the_commands_set_a_deadline_and_report_on_every_round(project, tmp_path, capsys):
    def run(*words):
        app([*words, "--db", str(project.path)], standalone_mode=False)
        return capsys.readouterr().out

    add_dataset(project, models=("alpha", HOSTILE))
    for name in ("c", "later"):
        project.create_campaign(name, ["news"], "mqm-wmt21", ["Ana", "Bo"])
    finish(project, "later")
    yesterday = (now() - timedelta(days=1)).date()
    run("campaign", "deadline", "c", str(yesterday))
    assert [(one.campaign, one.deadline) for one in project.overview()] == [("c", yesterday), ("later", None)]
    assert str(yesterday) in project.audit_log(1)["details"][0]
    assert re.search(r"has passed.*later.*All the planned", run("overview"), re.S)
    assert '"hours_left"' in run("overview", "--json")
    with pytest.raises(InvalidInput, match="year-month-day"):
        run("campaign", "deadline", "c", "3/4/2031")
    run("campaign", "deadline", "c", "none")
    assert project.overview("c")[0].deadline is None

    run("summary", "later", "--to", str(tmp_path / "summary.html"))
    page = (tmp_path / "summary.html").read_text()
    assert "2 evaluators judged 2 models on 12 segments (German → English)." in page
    assert "These judgments are simulated." in page
    assert not re.search(r"<script|\bAna\b|src=|href=", page)
    assert "Nothing has been scored yet" in project.summary("c")


def test_a_release_has_the_gates_verdict_on_its_card_and_in_its_summary(project):
    datasets = [add_dataset(project, language, language, segments=20, documents=20) for language in ("de-en", "fr-en")]
    project.create_campaign("c", datasets, "da", 1, {"baseline": "alpha", "gate_by": "language"})
    assert project.overview()[0].verdict.outcome == "undecided"
    assert "Undecided: beta" in project.summary("c")
    finish(project, "c")
    gate, page = project.gate("c"), project.summary("c")
    assert project.overview()[0].verdict == (gate.attrs["verdict"], "gate", "fail")
    assert gate.attrs["verdict"] in page and "French → English</bdi>" in page
    assert all(f">{fixed(change, 1)}<" in page for change in gate["change"])


def test_evaluators_are_counted_by_organisation_once_each(project):
    for language, team in {"en-bg": ["Ana", "Bo", "Cy", "Di"], "en-tr": ["Ana", "Eli"]}.items():
        project.create_campaign(language, [add_dataset(project, language, language, segments=4)], "da", team)
        finish(project, language)
    project.exclude("en-bg", "Careless", evaluator="Di")
    project.set_evaluator_attribute("en-bg", "Organisation", {"Ana": "BBC", "Bo": "BBC ", "Cy": "DW", "Di": "DW"})
    assert project.headcount(["en-bg", "en-tr"]).to_dict("list") == {
        "language": ["en-bg", "en-tr", "All languages"],
        "BBC": [2, 1, 2],
        "DW": [1, 0, 1],
        "(none)": [0, 1, 1],
        "Total": [3, 2, 4],
    }
    assert set(project.report("en-bg", "organisation")["organisation"]) == {"BBC", "DW"}
    project.erase_person("Cy")
    assert "DW" not in project.headcount("en-bg")
    assert not re.search("Cy|DW", str(rows(project, "SELECT details FROM audit")))
