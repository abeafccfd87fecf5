"""Puts one evaluator's tasks in order, with practice, calibration, controls, breaks and feedback."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from evalcore.campaigns.assignment.policies import Deal, Request, policy_of
from evalcore.campaigns.assignment.workload import Member, PlannedItem, Screen, Task, Workload, grouped
from evalcore.campaigns.design.controls import controls_for
from evalcore.campaigns.design.samples import seeded


def hand_out(work: Workload, request: Request, donors: Sequence[Task] = ()) -> Deal:
    """Ask the campaign's policy who gets what, and queue that after each evaluator's present work."""
    policy = policy_of(work.protocol.settings)
    deal = policy.choose(work, request)
    for member, tasks in deal.given.items():
        if tasks:
            queue(work, member, tasks, donors, closing=not member.begun and not policy.on_demand)
    return deal


def trim_to_team(deal: Deal) -> dict[int, list[Task]]:
    """By their new number, the tasks that should want no more evaluators than they were just dealt.

    A rotation may be run by a team too small to cover every condition of each segment. That is its plan, and no gap.
    """
    protocol, trimmed = deal.work.protocol, defaultdict(list)
    settings = protocol.settings
    is_rotation = protocol.once_per_segment and not policy_of(settings).on_demand
    if is_rotation and settings.judgments_per_item == 1 and not settings.level and not settings.work_limit:
        for tasks in grouped(deal.work.tests, lambda task: task.items[0].segment_id).values():
            if not any(task.holders for task in tasks) and any(deal.holders[task] for task in tasks):
                for task in tasks:
                    trimmed[min(1, len(deal.holders[task]))].append(task)
    return trimmed


def queue(work: Workload, person: Member, tasks: list[Task], donors: Sequence[Task] = (), *, closing: bool) -> None:
    """A person's first tasks open their session (series, practice, calibration), and `closing` ends it (feedback)."""
    settings = work.protocol.settings
    opening, person.begun = not person.begun, True
    rng = seeded(settings, "order", person.name, person.position)
    runs = _runs(work, _balance_sides(tasks, rng), rng)
    series = min(settings.series, len(runs)) if opening else 1
    for number in range(series):
        part = runs[number * len(runs) // series : (number + 1) * len(runs) // series]
        if number:
            person.screens.append(Screen(Task([], kind="break"), []))
        if opening and not settings.qualification:  # candidates have practised already
            person.screens += extras(work, person, "practice", rng)
        calibration = extras(work, person, "calibration", rng) if opening else []
        person.screens += _with_checks(work, part, calibration, donors, rng)
        if settings.feedback and (closing or number < series - 1):
            person.screens.append(Screen(Task([], kind="feedback"), []))


def queue_test(work: Workload, person: Member) -> None:
    rng = seeded(work.protocol.settings, "candidate", person.name)
    person.screens += extras(work, person, "practice", rng) + extras(work, person, "qualification", rng)


def extras(work: Workload, person: Member, purpose: str, rng: Random) -> list[Screen]:
    tasks = [task for task in work.extras if task.purpose == purpose and work.speaks(person, task.language)]
    return [Screen(task, rng.sample(task.items, len(task.items))) for task in tasks]


def _balance_sides(tasks: list[Task], rng: Random) -> dict[Task, Screen]:
    """Shuffle each screen so that every model takes every place equally often."""
    decks: dict[object, list[list[int]]] = defaultdict(list)
    screens = {}
    for task in tasks:
        items: list[PlannedItem] = task.items
        if len(items) > 1:
            deck = decks[task.condition]
            if not deck:
                order = rng.sample(range(len(items)), len(items))
                deck += [order[turn:] + order[:turn] for turn in range(len(order))]
            items = [items[index] for index in deck.pop()]
        screens[task] = Screen(task, items)
    return screens


def _runs(work: Workload, screens: dict[Task, Screen], rng: Random) -> list[list[Screen]]:
    """Shuffled stretches that are not interrupted: one screen or segment, or one model's document in order."""
    if work.protocol.settings.baseline and not work.protocol.settings.context:
        # Together, so that someone who stops halfway leaves no segment to be finished by another.
        runs = [[screens[task] for task in rng.sample(unit, len(unit))] for unit in work.units(screens)]
    elif not work.protocol.settings.context:
        runs = [[placed] for placed in screens.values()]
    else:
        runs = []
        for document in work.units(screens):
            by_condition: dict[object, list[Screen]] = defaultdict(list)
            for task in sorted(document, key=lambda task: task.items[0].segment_id or 0):
                by_condition[task.condition].append(screens[task])
            runs += by_condition.values()
    rng.shuffle(runs)
    return runs


def _with_checks(
    work: Workload, runs: list[list[Screen]], calibration: list[Screen], donors: Sequence[Task], rng: Random
) -> list[Screen]:
    place = {placed.task: index for index, run in enumerate(runs) for placed in run}
    keyed = [(float(index), run) for index, run in enumerate(runs)]
    keyed += [(rng.uniform(0, len(runs)), [placed]) for placed in calibration]
    for original, control in controls_for(work, list(place), donors or work.tests, rng):
        # Half a series away from its original, so that the first answer is forgotten.
        keyed.append(((place[original] + len(runs) / 2 + rng.random()) % len(runs), [Screen(control, control.items)]))
    return [placed for _, run in sorted(keyed, key=lambda entry: entry[0]) for placed in run]
