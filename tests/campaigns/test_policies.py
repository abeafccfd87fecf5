"""The contract that every policy keeps, and the rule that one module writes assignments."""

import re
from collections import Counter
from pkgutil import iter_modules
from random import Random
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import protocols
from evalcore.campaigns.assignment import policies
from evalcore.campaigns.assignment.policies import Request, policy_of
from evalcore.campaigns.assignment.workload import Member, Workload
from evalcore.campaigns.design.samples import tasks_of
from evalcore.paths import ROOT
from evalcore.protocols.base import Segment
from evalcore.protocols.settings import Settings
from tests.support import sentence

POLICIES = sorted(module.name for module in iter_modules(policies.__path__))
designs = st.fixed_dictionaries(
    {"context": st.integers(0, 1), "work_limit": st.none() | st.integers(1, 9), "bar_translators": st.booleans()}
)


def test_only_the_ledger_writes_assignments():
    writes = re.compile(
        r"""(UPDATE|INSERT INTO|DELETE FROM|MERGE INTO)\s+assignments|insert\(\s*["']assignments""", re.I
    )
    sources = [*ROOT.glob("evalcore/**/*.py"), *ROOT.glob("pages/*.py")]
    assert [path.name for path in sources if writes.search(path.read_text())] == ["ledger.py"]


def test_the_setting_offers_every_policy():
    assert sorted(get_args(Settings.model_fields["assignment"].annotation)) == POLICIES


def half_done(policy, preset, design, rng):
    """A round in any state, in which tasks want different numbers of evaluators."""
    protocol = protocols.from_preset(preset, design | {"assignment": policy, "evaluator_languages": {"e1": ["fr-en"]}})
    work = Workload(protocol, [Member(f"e{n}") for n in range(rng.randint(1, 6))])
    for n in range(1, rng.randint(2, 9)):
        outputs = {model: sentence(rng) for model in "abc"}
        language, translator = ("de-en", "fr-en")[n > 5], rng.choice(["e0", None])
        segment = Segment(
            n, 1 + (n > 5), f"s{n}", language, f"d{n // 3}", "Quelle", [sentence(rng)], translator, outputs
        )
        work.tests += (tasks := tasks_of(protocol, segment))
        for task in tasks:
            task.wanted = rng.randint(1, 2)
        for member in work.people:
            task = rng.choice(tasks)
            if rng.random() < 0.3 and len(task.holders) < task.wanted and work.may_judge(member, task):
                task.holders[member] = rng.choice(
                    ["open", "sent", "done"] + ["expired"] * policy_of(protocol.settings).on_demand
                )
                member.held += 1
                member.models.update(task.condition)
            elif rng.random() < 0.1:
                member.seen[n] = None
    return work


def state(work):
    return repr([[dict(task.holders) for task in work.tests], work.tests, work.people])


@pytest.mark.parametrize("policy", POLICIES)
@given(st.sampled_from(["da", "mqm-wmt21", "pairwise", "gf", "pe"]), designs, st.integers(0, 10**6), st.booleans())
def test_a_policy_is_pure_and_keeps_the_rules(policy, preset, design, seed, rebalance):
    work = half_done(policy, preset, design, Random(seed))
    choose, before, asked = policy_of(work.protocol.settings).choose, state(work), work.people[seed % 2 :]
    deal, again = (choose(work, Request(asked, Random(1), rebalance)) for _ in range(2))
    assert state(work) == before
    assert (deal.given, deal.taken) == (again.given, again.taken)

    is_rotation = work.protocol.once_per_segment and not policy_of(work.protocol.settings).on_demand
    holders = {task: {one for one in task.holders if task not in deal.taken[one]} for task in work.tests}
    for member in work.people:
        assert all(task.holders[member] != "done" for task in deal.taken[member])
        assert not is_rotation or all(task.holders[member] == "open" for task in deal.taken[member])
        for task in deal.given[member]:
            assert member in asked
            assert work.may_judge(member, task)
            assert member not in holders.setdefault(task, set())
            assert not (work.protocol.once_per_segment and task.segment.id in member.seen)
            holders[task].add(member)
        own = [task for task in holders if member in holders[task]]
        assert not deal.given[member] or len(own) <= (design["work_limit"] or len(own))
        if work.protocol.once_per_segment:
            assert max(Counter(task.segment.id for task in own).values(), default=1) == 1
    assert is_rotation or all(len(holders[task]) <= task.wanted for task in holders)


@pytest.mark.parametrize("policy", POLICIES)
@given(st.sampled_from(["da", "mqm-wmt21", "pairwise", "gf"]), st.integers(0, 10**6))
def test_a_policy_gives_work_while_there_is_some_that_a_person_may_take(policy, preset, seed):
    work = half_done(policy, preset, {}, Random(seed))
    work.people.append(newcomer := Member("Newcomer"))
    deal = policy_of(work.protocol.settings).choose(work, Request([newcomer], Random(1)))
    assert deal.given[newcomer] or all(len(task.holders) >= task.wanted for task in work.tests)
