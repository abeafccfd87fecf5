"""Puts one evaluator's tasks in order, with practice, calibration, controls, breaks and feedback."""

from collections import defaultdict
from random import Random

from evalcore.campaigns.assignment.dealing import deal, units
from evalcore.campaigns.assignment.workload import Member, PlannedItem, Screen, Task, Workload
from evalcore.campaigns.design.controls import controls_for
from evalcore.campaigns.design.samples import seeded


def hand_out(work: Workload) -> None:
    """Deal what a fixed plan still lacks, and seat it after each evaluator's present work."""
    settings = work.protocol.settings
    if settings.assignment == "pool":
        return
    stage = sum(person.position for person in work.people)
    for person, tasks in deal(work, seeded(settings, "deal", stage)).items():
        if tasks:
            seat(work, person, tasks, closing=not person.begun)


def seat(work: Workload, person: Member, tasks: list[Task], *, closing: bool) -> None:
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
        person.screens += _with_checks(work, part, extras(work, person, "calibration", rng) if opening else [], rng)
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
    seats = {}
    for task in tasks:
        items: list[PlannedItem] = task.items
        if len(items) > 1:
            deck = decks[task.condition]
            if not deck:
                order = rng.sample(range(len(items)), len(items))
                deck += [order[turn:] + order[:turn] for turn in range(len(order))]
            items = [items[index] for index in deck.pop()]
        seats[task] = Screen(task, items)
    return seats


def _runs(work: Workload, seats: dict[Task, Screen], rng: Random) -> list[list[Screen]]:
    """Shuffled stretches that are not interrupted: one screen, or one model's document from start to end."""
    if not work.protocol.settings.context:
        runs = [[placed] for placed in seats.values()]
    else:
        runs = []
        for document in units(work, seats):
            by_condition: dict[object, list[Screen]] = defaultdict(list)
            for task in sorted(document, key=lambda task: task.items[0].segment_id or 0):
                by_condition[task.condition].append(seats[task])
            runs += by_condition.values()
    rng.shuffle(runs)
    return runs


def _with_checks(work: Workload, runs: list[list[Screen]], calibration: list[Screen], rng: Random) -> list[Screen]:
    place = {placed.task: index for index, run in enumerate(runs) for placed in run}
    keyed = [(float(index), run) for index, run in enumerate(runs)]
    keyed += [(rng.uniform(0, len(runs)), [placed]) for placed in calibration]
    for original, control in controls_for(work, list(place), rng):
        # Half a series away from its original, so that the first answer is forgotten.
        keyed.append(((place[original] + len(runs) / 2 + rng.random()) % len(runs), [Screen(control, control.items)]))
    return [placed for _, run in sorted(keyed, key=lambda entry: entry[0]) for placed in run]
