"""The plan's invariants, for any size and any order of changes."""

from collections import Counter
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore import protocols
from evalcore.campaigns.assignment.policies import Request
from evalcore.campaigns.assignment.workload import Member, Workload
from evalcore.campaigns.design.order import hand_out
from evalcore.campaigns.design.samples import tasks_of
from evalcore.protocols.base import Segment
from tests.support import add_dataset, finish, rows, sentence


def dealt(preset, segments, models, people, **changes):
    protocol, rng = protocols.from_preset(preset, changes), Random(0)
    work = Workload(protocol, [Member(f"e{n}") for n in range(people)])
    for n in range(segments):
        outputs = {f"m{m}": sentence(rng) for m in range(models)}
        work.tests += tasks_of(
            protocol, Segment(n + 1, 1, f"s{n}", "de-en", f"d{n // 4}", "Quelle", [sentence(rng)], None, outputs)
        )
    hand_out(work, Request(work.people, Random(changes.get("seed", 0))))
    return work


def spread(counts):
    return max(counts) - min(counts)


sizes = {
    "segments": st.integers(1, 40),
    "models": st.integers(1, 6),
    "people": st.integers(1, 12),
    "seed": st.integers(0, 99),
}


@settings(max_examples=150)
@given(**sizes, wanted=st.integers(1, 4))
def test_every_item_gets_its_judgments_and_loads_and_models_are_even(segments, models, people, seed, wanted):
    wanted = min(wanted, people)
    work = dealt("da", segments, models, people, judgments_per_item=wanted, seed=seed)
    seen = [[seat.task for seat in person.screens] for person in work.people]
    assert Counter(task for tasks in seen for task in set(tasks)) == dict.fromkeys(work.tests, wanted)
    assert spread([len(tasks) for tasks in seen]) <= 1
    shares = [Counter(task.items[0].model for task in tasks) for tasks in seen]
    assert all(spread([own[f"m{m}"] for own in shares]) <= 1 for m in range(models))
    assert all(spread([own[f"m{m}"] for m in range(models)]) <= 1 for own in shares)


@settings(max_examples=100)
@given(**sizes)
def test_gap_filling_rotates_the_conditions(segments, models, people, seed):
    work = dealt("gf", segments, models, people, judgments_per_item=3, seed=seed)
    conditions = [None, *(f"m{m}" for m in range(models))]
    for person in work.people:
        assert sorted(seat.task.segment.id for seat in person.screens) == list(range(1, segments + 1))
        shares = Counter(seat.items[0].model for seat in person.screens)
        assert spread([shares[condition] for condition in conditions]) <= 1
    holders = Counter(seat.task for person in work.people for seat in person.screens)
    assert spread([holders[task] for task in work.tests]) <= 1


@given(**sizes)
def test_a_document_goes_whole_and_in_order_to_each_of_its_evaluators(segments, models, people, seed):
    work = dealt("da", segments, models, people, judgments_per_item=1, context=2, seed=seed)
    holders = Counter()
    for person in work.people:
        shown = [(seat.task.segment, seat.items[0].model) for seat in person.screens]
        holders.update({segment.document for segment, _ in shown})
        for (before, model_before), (segment, model) in zip([(None, None), *shown], shown, strict=False):
            assert segment.id % 4 == 1 or (before.id, model_before) == (segment.id - 1, model)
    assert set(holders.values()) == {1}


@given(segments=st.integers(1, 40), models=st.integers(2, 5))
def test_every_model_takes_every_place_on_a_shared_screen(segments, models):
    (person,) = dealt("mqm-wmt21", segments, models, 1, judgments_per_item=1).people
    for place in range(models):
        shares = Counter(seat.items[place].model for seat in person.screens)
        assert spread([shares[f"m{m}"] for m in range(models)]) <= 1


def expire(project):
    project.store.write(
        lambda db: db.run("UPDATE assignments SET leased_until = '2000-01-01' WHERE leased_until NOTNULL")
    )


def test_a_newcomer_takes_an_even_share_of_what_is_unfinished(project):
    add_dataset(project, segments=30)
    project.create_campaign("c", ["news"], "da", 2)
    finish(project, "c", screens=10)
    project.add_evaluators("c", ["Newcomer"])
    assert project.progress("c", "evaluator")["total"].tolist() == [40, 40, 40]


def test_evaluators_are_kept_to_their_languages(project):
    add_dataset(project, "german", "de-en")
    add_dataset(project, "arabic", "ar-en")
    spoken = {"Ana": ["DE-EN"], "Bo": ["de-en"], "Cy": ["ar-en"], "Di": ["ar-en"]}
    project.create_campaign("c", ["german", "arabic"], "da", list(spoken), {"evaluator_languages": spoken})
    project.add_evaluators("c", ["Eli"], "ar-en")
    assert rows(
        project, "SELECT language, list(DISTINCT evaluator ORDER BY evaluator) FROM workload GROUP BY 1 ORDER BY 1"
    ) == [("ar-en", ["Cy", "Di", "Eli"]), ("de-en", ["Ana", "Bo"])]
