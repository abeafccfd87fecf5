"""A pool in which each segment is judged only for the models that matter to the round's goal."""

from dataclasses import replace

from evalcore.campaigns.assignment.guide import Guide
from evalcore.campaigns.assignment.policies import Deal, Policy, Request, pool
from evalcore.campaigns.assignment.workload import Member, Task, Workload


def choose(work: Workload, request: Request) -> Deal:
    deal = Deal(work)
    deal.guide = request.guide or Guide()
    for member in request.members:
        for unit in work.units(work.tests):
            if len(deal.given[member]) < pool.BATCH:
                deal.guide = _lease(deal, deal.guide, member, unit, request)
    return deal


def _lease(deal: Deal, guide: Guide, member: Member, unit: list[Task], request: Request) -> Guide:
    """One person gets all of a segment's contenders, so that their harshness cancels out of every comparison."""
    decided = [task for task in unit if task.items[0].chosen is not None]
    fresh = [task for task in unit if task.items[0].chosen is None and task.wanted]
    segments = {task.items[0].segment_id or 0 for task in fresh}
    models = {model for task in fresh for model in task.models}
    if not segments.isdisjoint(deal.chosen):  # for someone else, in this very deal
        models = deal.chosen[min(segments)]
    # A model that was added later catches up on the segments that the others have had.
    elif fresh and not decided and deal.work.protocol.rates_outputs_singly:
        models = guide.choose(models, request.rng)
    tasks = [narrowed for task in fresh if (narrowed := _narrowed(task, models))]
    pool.lease(deal, member, tasks + decided)
    if not segments.isdisjoint(deal.chosen) or not any(member in deal.holders[task] for task in tasks):
        return guide
    deal.chosen |= dict.fromkeys(segments, models)
    return guide.after(models, _cost(tasks), _cost(fresh), len(segments))


def _narrowed(task: Task, models: set[str]) -> Task | None:
    """A screen with only the texts of these models, and any that is no model's."""
    items = [item for item in task.items if not item.model or not models.isdisjoint((item.model, *item.also))]
    return task if len(items) == len(task.items) else replace(task, items=items) if items else None


def _cost(tasks: list[Task]) -> int:
    return sum(task.wanted * len(task.items) for task in tasks)


POLICY = Policy(choose, on_demand=True)
