"""Deals where everyone meets every segment once: the conditions rotate, and each person starts at another."""

from collections import Counter

from evalcore.campaigns.assignment.policies import Deal
from evalcore.campaigns.assignment.workload import Condition, Member, Task, grouped

_PASSES = 5


def rotate(deal: Deal, tasks: list[Task], team: list[Member], *, afresh: bool = False) -> None:
    """Give everyone each segment that they have not met. `afresh` also redeals unseen ones that lack a condition."""
    units = deal.work.units(tasks)
    for unit in units if afresh else ():
        if any(deal.missing(task) > 0 for task in unit):
            begun = {member for task in unit for member, hold in task.holders.items() if hold != "open"}
            for task in unit:
                for member in task.holders.keys() - begun:
                    deal.take(member, [task])
    # Mending a square compares its people with each other, so a crowd is dealt as several whole squares.
    size = 10 * len({task.condition for task in tasks})
    for first in range(0, len(team), size):
        _Square(deal, units, team[first : first + size]).fill()


class _Row:
    """A segment, or a document that stays whole, and the condition in which each person is about to get it."""

    def __init__(self, deal: Deal, tasks: list[Task]) -> None:
        self.tasks = grouped(tasks, lambda task: task.condition)
        self.conditions = list(self.tasks)
        # Counted from what is wanted, so that it is lowest where a condition most lacks evaluators.
        self.holders = {condition: -max(map(deal.missing, own)) for condition, own in self.tasks.items()}
        self.picks: dict[Member, Condition] = {}
        # Whoever began a document has read its next segments in that condition, and so stays in it.
        self.begun = {member: task.condition for task in tasks for member in deal.holders[task]}

    def movable(self) -> dict[Member, Condition]:
        return {person: condition for person, condition in self.picks.items() if person not in self.begun}


class _Square:
    def __init__(self, deal: Deal, units: list[list[Task]], team: list[Member]) -> None:
        self.deal, self.rows = deal, [_Row(deal, unit) for unit in units]
        self.conditions = {condition for row in self.rows for condition in row.conditions}
        self.shares = {person: Counter({c: deal.models[person][c[0]] for c in self.conditions}) for person in team}
        row_of = {task: row for row, unit in zip(self.rows, units, strict=True) for task in unit}
        for person in team:
            for task in person.seen.values():
                if task and task in row_of:
                    row_of[task].begun[person] = task.condition

    def fill(self) -> None:
        for person in self.shares:
            self._start(person)
        # A barred translator or a missing output puts the rotations out of step. Every condition of every
        # segment must still get its answers; each person's shares come second.
        for row in self.rows:
            self._cover(row)
        for _ in range(_PASSES):
            if not sum(self._even_shares(person) for person in self.shares):
                break
        for row in self.rows:
            for person, condition in row.picks.items():
                unmet = self._unmet(person, row.tasks[condition])
                self.deal.give(person, unmet[: int(min(len(unmet), self.deal.room(person)))])

    def _unmet(self, person: Member, tasks: list[Task]) -> list[Task]:
        return [task for task in tasks if self.deal.allows(person, task)]

    def _start(self, person: Member) -> None:
        """Give them the rotation that keeps their shares even and is the least taken."""

        def cost(picks: list[tuple[_Row, Condition]]) -> tuple[int, int]:
            spread = self._spread(self.shares[person] + Counter(condition for _, condition in picks))
            return max(1, spread), sum(row.holders[condition] for row, condition in picks)

        rows = [row for row in self.rows if any(self._unmet(person, tasks) for tasks in row.tasks.values())]
        for row, condition in min((self._rotation(person, rows, s) for s in range(len(self.conditions))), key=cost):
            self._pick(row, person, condition)

    def _rotation(self, person: Member, rows: list[_Row], start: int) -> list[tuple[_Row, Condition]]:
        turns = (
            (row, row.begun.get(person, row.conditions[turn % len(row.conditions)]))
            for turn, row in enumerate(rows, start)
        )
        picks = [(row, condition) for row, condition in turns if self._unmet(person, row.tasks[condition])]
        room, neediest = self.deal.room(person), []
        for row, condition in sorted(picks, key=lambda pick: pick[0].holders[pick[1]]):
            if room > 0:
                neediest.append((row, condition))
                room -= len(row.tasks[condition])
        return neediest

    def _spread(self, shares: Counter[Condition]) -> int:
        counts = [shares[condition] for condition in self.conditions]
        return max(counts) - min(counts)

    def _pick(self, row: _Row, person: Member, condition: Condition) -> None:
        if person in row.picks:
            row.holders[row.picks[person]] -= 1
            self.shares[person][row.picks[person]] -= 1
        row.picks[person] = condition
        row.holders[condition] += 1
        self.shares[person][condition] += 1

    def _surplus(self, person: Member, of: Condition, over: Condition) -> int:
        return self.shares[person][of] - self.shares[person][over]

    def _cover(self, row: _Row) -> None:
        while True:
            short = min(row.conditions, key=row.holders.__getitem__)
            spare = [person for person, own in row.movable().items() if row.holders[own] > row.holders[short] + 1]
            if not spare:
                return
            self._pick(row, max(spare, key=lambda person: self._surplus(person, row.picks[person], short)), short)

    def _even_shares(self, person: Member) -> int:
        """Move or swap them out of conditions that they have too often, and say how many times that was."""
        changes = 0
        for row in self.rows if self._spread(self.shares[person]) > 1 else ():
            own, rare = row.picks.get(person), min(row.conditions, key=self.shares[person].__getitem__)
            if own is None or person in row.begun or self._surplus(person, own, rare) < 2:
                continue
            if row.holders[own] <= row.holders[rare]:
                others = (other for other, theirs in row.movable().items() if theirs == rare)
                partner = next((other for other in others if self._surplus(other, rare, own) > 0), None)
                if partner is None:
                    continue
                self._pick(row, partner, own)
            self._pick(row, person, rare)
            changes += 1
        return changes
