"""What is kept in memory between reports must be what a fresh read would give."""

from dataclasses import replace
from random import Random
from uuid import uuid4

import pytest
from pandas.testing import assert_frame_equal

from evalcore.reports import facts
from evalcore.reports.loading import load
from evalcore.reports.query import Query
from evalcore.reports.scope import pooled
from tests.support import finish, table

SETTINGS = {"questions": [{"name": "da", "text": "Good?"}], "can_abandon": True, "judgments_per_item": 2, "segments": 4}


def sample(project):
    scope = pooled(project.store, ("c",))
    return load(project.store, scope, scope.measure("da"))


@pytest.mark.parametrize("assignment", ["fixed", "pool"])
def test_answers_corrections_and_skips_reach_the_kept_judgments(project, monkeypatch, assignment):
    project.import_frame(table(6), "news", "de-en")
    project.create_campaign("c", ["news"], "da", ["Ana", "Bo"], SETTINGS | {"assignment": assignment})
    with project.store.read() as db:
        people = db.column("SELECT id FROM evaluators")
    rng, done, reloads, read_items = Random(assignment), [], [], facts._items
    monkeypatch.setattr(facts, "_items", lambda *given: reloads.append(1) or read_items(*given))

    def step(number):
        """Returns False once nobody has work."""
        due = [(who, task["assignment"]) for who in people for task in project.next_tasks(who)["tasks"][:1]]
        if due:
            who, chosen = rng.choice(done if number % 5 == 4 else due)
            answer = {"abandon": True} if number == 6 else {"answers": [{"scores": {"da": rng.randrange(100)}}]}
            project.submit(who, [{"id": str(uuid4()), "assignment": chosen, **answer}])
            done.extend([(who, chosen)] * (number != 6))
        return bool(due)

    number = 0
    while step(number):
        kept, number = sample(project), number + 1
        if number % 7 == 0 or kept.complete:
            project.store.write(lambda db: None)
            fresh = sample(project)
            assert_frame_equal(kept.judgments, fresh.judgments)
            assert kept.complete == fresh.complete
    assert kept.complete and len(reloads) < number / 2


def test_the_largest_groups_have_the_figures_of_the_whole_breakdown(project):
    project.import_frame(table(40, documents=20), "news", "de-en")
    project.create_campaign("c", ["news"], "mqm-wmt21", 3)
    finish(project, "c")
    query = Query.of("c", by=("model", "evaluator"))
    whole, largest = (project.result("report", replace(query, largest=count)).table for count in (0, 1))
    sizes = whole.groupby("evaluator")["judgments"].sum()
    (name,) = set(largest["evaluator"])
    assert sizes[name] == sizes.max()
    own = whole[whole["evaluator"] == name].reset_index(drop=True)
    assert_frame_equal(largest.drop(columns=["low", "high"]), own.drop(columns=["low", "high"]))
    assert_frame_equal(largest, own, rtol=0.05)
