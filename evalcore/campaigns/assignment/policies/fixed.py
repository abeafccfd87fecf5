"""A plan dealt in advance. Models are spread evenly over evaluators, so that a harsh one cannot sink a model."""

from collections import defaultdict
from random import Random

import numpy as np

from evalcore.campaigns.assignment.policies import Deal, Policy, Request
from evalcore.campaigns.assignment.workload import Member, Task, Workload, grouped
from evalcore.campaigns.design.latin_square import rotate


def choose(work: Workload, request: Request) -> Deal:
    deal = Deal(work)
    for language, tasks in grouped(work.tests, lambda task: task.language).items():
        team = [member for member in request.members if work.speaks(member, language)]
        if team and work.protocol.once_per_segment:
            rotate(deal, tasks, team, afresh=request.rebalance)
        elif team:
            if request.rebalance:
                _lighten(deal, tasks, team)
            _fill(deal, tasks, team, request.rng)
    return deal


def _lighten(deal: Deal, tasks: list[Task], team: list[Member]) -> None:
    """Take the last unfinished work from those who hold more than an even share."""
    held = defaultdict(list)
    for task in tasks:
        for member in task.holders:
            held[member].append(task)
    lacking = sum(max(0, deal.missing(task)) for task in tasks)
    share = -(-(sum(len(held[member]) for member in team) + lacking) // len(team))
    # Nobody judges a task twice, so it can lose only as many holders as there are people to take it.
    takers = sum(len(held[member]) < share for member in team)
    for member in team:
        excess = len(held[member]) - share
        for unit in reversed(deal.work.units(held[member])):
            free = [task for task in unit if task.holders[member] != "done" and deal.missing(task) < takers]
            if not deal.work.keeps_units_whole or len(unit) == len(free) <= excess:
                deal.take(member, free[: max(0, excess)])
                excess -= len(free)


def _fill(deal: Deal, tasks: list[Task], team: list[Member], rng: Random) -> None:
    work, place = deal.work, {member: index for index, member in enumerate(team)}
    load = np.array([deal.held[member] for member in team], dtype=float)
    models = {model for task in tasks for model in task.condition}
    shares = {model: np.array([deal.models[member][model] for member in team], dtype=float) for model in models}
    readers = {
        work.unit(unit[0]): list({place[one] for task in unit for one in deal.holders[task] if one in place})
        for unit in work.units(tasks)
    }
    # Shared texts leave each model a different number of screens, and the few that are dealt singly even the loads.
    by_load = not work.protocol.settings.work_limit and any(item.also for task in tasks for item in task.items)
    noise = np.random.default_rng(rng.getrandbits(64))
    for block in _blocks(deal, tasks, len(team)):
        # Fewest of this model first, then the lightest load; chance varies who is paired with whom.
        cost = load + noise.random(len(team))
        if len(block) == 1 and not by_load:
            cost += 1e9 * sum(shares[model] for model in block[0].condition)
        if work.keeps_units_whole or not block[0].holders:
            cost[readers[work.unit(block[0])]] -= 1e14  # the rest of a segment or document goes to whoever began it
        for index in map(int, np.argsort(cost)):
            if deal.missing(block[0]) <= 0:
                break
            if deal.room(team[index]) >= len(block) and all(deal.allows(team[index], task) for task in block):
                deal.give(team[index], block)
                load[index] += len(block)
                if work.protocol.settings.context:
                    readers[work.unit(block[0])].append(index)
                for model in (model for task in block for model in task.condition):
                    shares[model][index] += 1


def _blocks(deal: Deal, tasks: list[Task], people: int) -> list[list[Task]]:
    """What is dealt in one piece.

    An evaluator who judges every model's output for a segment cancels out of each comparison, so segments
    go whole while that keeps the loads equal. The rest go task by task, a model at a time.
    """
    work, short = deal.work, [task for task in tasks if deal.missing(task) > 0]
    alike = grouped(short, lambda task: (work.unit(task), task.wanted, frozenset(deal.holders[task]))).values()
    if work.keeps_units_whole:
        return sorted(alike, key=len, reverse=True)
    sizes = {unit: len(own) for unit, own in grouped(tasks, work.unit).items()}
    entire = [block for block in alike if len(block) == sizes[work.unit(block[0])] > 1]
    # Mid-round, keeping a segment whole matters more than loads that are uneven already.
    count = len(entire) if any(member.held for member in work.people) else len(entire) // people * people
    whole = [] if work.protocol.settings.work_limit else entire[:count]
    whole.sort(key=len, reverse=True)  # shared texts leave segments of many sizes, and the small ones even the loads
    dealt = {task for block in whole for task in block}
    rest = grouped((task for task in short if task not in dealt), lambda task: task.condition)
    return whole + [[task] for same in rest.values() for task in same]


POLICY = Policy(choose, on_demand=False)
