"""Decides who judges what. Models are spread evenly over evaluators, so a harsh one cannot sink a model."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from random import Random

import numpy as np

from evalcore.campaigns.assignment.workload import Member, Task, Workload
from evalcore.campaigns.design.latin_square import LatinSquare
from evalcore.campaigns.design.samples import document_of

Hands = dict[Member, list[Task]]


def deal(work: Workload, rng: Random) -> Hands:
    """Hand out every test task that lacks evaluators, as far as the active people allow."""
    hands: Hands = defaultdict(list)
    for language, tasks in _grouped(work.tests, lambda task: task.language).items():
        people = [person for person in work.active() if work.speaks(person, str(language))]
        if work.protocol.once_per_segment:
            _in_rotation(work, tasks, people, hands)
        elif people:
            _least_loaded(work, tasks, people, hands, rng)
    return hands


def _grouped(tasks: Iterable[Task], key: Callable[[Task], object]) -> dict[object, list[Task]]:
    groups: dict[object, list[Task]] = defaultdict(list)
    for task in tasks:
        groups[key(task)].append(task)
    return groups


def units(work: Workload, tasks: Iterable[Task]) -> list[list[Task]]:
    """Tasks by document where a document stays with one evaluator, else by segment."""
    return list(_grouped(tasks, partial(_unit, work)).values())


def _unit(work: Workload, task: Task) -> object:
    assert task.segment
    return document_of(task.segment) if work.protocol.settings.context else task.segment.id


def _in_rotation(work: Workload, tasks: list[Task], people: list[Member], hands: Hands) -> None:
    rows = units(work, tasks)
    # Mending a square compares its people with each other, so a crowd is dealt as several whole squares.
    size = 10 * len({task.condition for task in tasks})
    for first in range(0, len(people), size):
        for person, hand in LatinSquare(work, rows, people[first : first + size]).deal().items():
            work.give(person, hand)
            hands[person] += hand


def _least_loaded(work: Workload, tasks: list[Task], people: list[Member], hands: Hands, rng: Random) -> None:
    wanted = work.protocol.settings.judgments_per_item
    holders: dict[Task, list[int]] = defaultdict(list)
    by_condition: dict[object, np.ndarray] = defaultdict(lambda: np.zeros(len(people)))
    readers: dict[object, set[int]] = defaultdict(set)
    for index, person in enumerate(people):
        for task in person.held:
            holders[task].append(index)
            if work.protocol.settings.context:
                readers[_unit(work, task)].add(index)
            by_condition[task.condition][index] += 1
    load = np.array([len(person.held) for person in people], dtype=float)
    limit = work.protocol.settings.work_limit or np.inf
    noise = np.random.default_rng(rng.getrandbits(64))

    for block in _blocks(work, [task for task in tasks if task.holders < wanted], len(people)):
        # Fewest of this model first, then the lightest load; chance varies who is paired with whom.
        cost = by_condition[block[0].condition] * (len(block) == 1) * 1e9 + load + noise.random(len(people))
        cost[list(readers.get(_unit(work, block[0]), ()))] -= 1e14  # the rest of a document goes to whoever began it
        cost[[index for task in block for index in holders.get(task, ())]] = np.inf
        cost[load + len(block) > limit] = np.inf
        free = (int(index) for index in np.argsort(cost) if cost[index] < np.inf)
        for index in free:
            if block[0].holders >= wanted:
                break
            if all(work.may_judge(people[index], task) for task in block):
                work.give(people[index], block)
                hands[people[index]] += block
                load[index] += len(block)
                for task in block:
                    by_condition[task.condition][index] += 1


def _blocks(work: Workload, tasks: list[Task], people: int) -> list[list[Task]]:
    """What is dealt in one piece.

    An evaluator who judges every model's output for a segment cancels out of each comparison, so segments
    go whole while that keeps the loads equal. The rest go task by task, a model at a time.
    """
    groups = units(work, tasks)
    if work.protocol.settings.context:
        by_need = (_grouped(group, lambda task: task.holders).values() for group in groups)
        return sorted((block for blocks in by_need for block in blocks), key=len, reverse=True)
    fresh = [group for group in groups if not any(task.holders for task in group)]
    whole = [] if work.protocol.settings.work_limit else fresh[: len(fresh) // people * people]
    dealt = {task for group in whole for task in group}
    rest = _grouped((task for task in tasks if task not in dealt), lambda task: task.condition)
    return whole + [[task] for same in rest.values() for task in same]
