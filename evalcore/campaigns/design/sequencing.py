"""Puts one evaluator's tasks in order, with practice, calibration, controls, breaks and feedback."""

from collections import defaultdict
from random import Random

from evalcore.campaigns.assignment.board import Board, Person, PlannedItem, Seat, Task
from evalcore.campaigns.assignment.dealing import deal, units
from evalcore.campaigns.design.controls import controls_for
from evalcore.campaigns.design.sampling import seeded


def hand_out(board: Board) -> None:
    """Deal what a fixed plan still lacks, and seat it after each evaluator's present work."""
    settings = board.protocol.settings
    if settings.assignment == "pool":
        return
    stage = sum(person.position for person in board.people)
    for person, tasks in deal(board, seeded(settings, "deal", stage)).items():
        if tasks:
            seat(board, person, tasks, closing=not person.begun)


def seat(board: Board, person: Person, tasks: list[Task], *, closing: bool) -> None:
    """A person's first tasks open their session (series, practice, calibration), and `closing` ends it (feedback)."""
    settings = board.protocol.settings
    opening, person.begun = not person.begun, True
    rng = seeded(settings, "order", person.name, person.position)
    runs = _runs(board, _balance_sides(tasks, rng), rng)
    series = min(settings.series, len(runs)) if opening else 1
    for number in range(series):
        part = runs[number * len(runs) // series : (number + 1) * len(runs) // series]
        if number:
            person.seats.append(Seat(Task([], kind="break"), []))
        if opening and not settings.qualification:  # candidates have practised already
            person.seats += extras(board, person, "practice", rng)
        person.seats += _with_checks(board, part, extras(board, person, "calibration", rng) if opening else [], rng)
        if settings.feedback and (closing or number < series - 1):
            person.seats.append(Seat(Task([], kind="feedback"), []))


def seat_candidate(board: Board, person: Person) -> None:
    rng = seeded(board.protocol.settings, "candidate", person.name)
    person.seats += extras(board, person, "practice", rng) + extras(board, person, "qualification", rng)


def extras(board: Board, person: Person, purpose: str, rng: Random) -> list[Seat]:
    tasks = [task for task in board.extras if task.purpose == purpose and board.speaks(person, task.language)]
    return [Seat(task, rng.sample(task.items, len(task.items))) for task in tasks]


def _balance_sides(tasks: list[Task], rng: Random) -> dict[Task, Seat]:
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
        seats[task] = Seat(task, items)
    return seats


def _runs(board: Board, seats: dict[Task, Seat], rng: Random) -> list[list[Seat]]:
    """Shuffled stretches that are not interrupted: one screen, or one model's document from start to end."""
    if not board.protocol.settings.context:
        runs = [[placed] for placed in seats.values()]
    else:
        runs = []
        for document in units(board, seats):
            by_condition: dict[object, list[Seat]] = defaultdict(list)
            for task in sorted(document, key=lambda task: task.items[0].segment_id or 0):
                by_condition[task.condition].append(seats[task])
            runs += by_condition.values()
    rng.shuffle(runs)
    return runs


def _with_checks(board: Board, runs: list[list[Seat]], calibration: list[Seat], rng: Random) -> list[Seat]:
    place = {placed.task: index for index, run in enumerate(runs) for placed in run}
    keyed = [(float(index), run) for index, run in enumerate(runs)]
    keyed += [(rng.uniform(0, len(runs)), [placed]) for placed in calibration]
    for original, control in controls_for(board, list(place), rng):
        # Half a series away from its original, so that the first answer is forgotten.
        keyed.append(((place[original] + len(runs) / 2 + rng.random()) % len(runs), [Seat(control, control.items)]))
    return [placed for _, run in sorted(keyed, key=lambda entry: entry[0]) for placed in run]
