"""A shared pool: tasks are leased a few at a time, and an idle evaluator's go to whoever asks next."""

from evalcore.campaigns.assignment.policies import Deal, Policy, Request
from evalcore.campaigns.assignment.workload import Member, Task, Workload

BATCH = 10


def choose(work: Workload, request: Request) -> Deal:
    deal = Deal(work)
    for member in request.members:
        for unit in work.units(work.tests):
            if len(deal.given[member]) < BATCH:
                lease(deal, member, unit)
    return deal


def lease(deal: Deal, member: Member, unit: list[Task]) -> None:
    """A segment or document is taken whole, unless that would pass the cap on one person's work."""
    settings = deal.work.protocol.settings
    idle = {task: [one for one in task.holders if _is_idle(deal, one, task)] for task in unit}
    free = [task for task in unit if deal.missing(task) + len(idle[task]) > 0 and deal.allows(member, task)]
    free.sort(key=lambda task: (deal.models[member][task.condition[0]], -deal.missing(task) - len(idle[task])))
    if deal.work.protocol.once_per_segment:
        free = [task for task in free if task.condition == free[0].condition]
    elif settings.baseline and deal.room(member) < len(free) <= (settings.work_limit or 0):
        return  # someone else has room for all of it
    for task in free[: int(min(len(free), deal.room(member)))]:
        for holder in idle[task][: max(0, 1 - deal.missing(task))]:
            deal.take(holder, [task])
        deal.give(member, [task])


def _is_idle(deal: Deal, holder: Member, task: Task) -> bool:
    return task.holders[holder] == "expired" and holder in deal.holders[task]


POLICY = Policy(choose, on_demand=True)
