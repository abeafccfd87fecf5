"""Refuses a design that the data or the people cannot meet, and finds the nearest one that fits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import inf
from random import Random
from typing import NamedTuple

from evalcore.campaigns.assignment.policies import Deal, policy_of
from evalcore.campaigns.assignment.workload import Task, Workload
from evalcore.campaigns.design.samples import unfit
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import AnyProtocol, Item, Json, Segment

MOST_JUDGMENTS = 5_000_000
_MOST_STEERED = 300  # as many as can be ranked


class Obstacle(NamedTuple):
    message: str
    mend: Json | None = None  # the settings that would remove it


class Unmet(InvalidInput):
    """`nearest` holds the changed settings with which the design fits, if there are any."""

    def __init__(self, message: str, nearest: Json | None = None) -> None:
        super().__init__(message)
        self.nearest = nearest


def in_settings(protocol: AnyProtocol) -> Iterator[Obstacle]:
    settings = protocol.settings
    checks = {"repeat_share": 0} | ({} if protocol.compares else {"damaged_share": 0})
    singly = {"together": False, "calibration": [], **checks}
    if not protocol.rates_outputs_singly and (used := [name for name in singly if getattr(settings, name)]):
        yield Obstacle(f"{protocol.label} cannot use: {listing(used)}.", singly)
    yield from _in_double_judging(protocol) if settings.double_share else ()
    yield from _in_goal(protocol) if settings.is_adaptive else ()
    if settings.together and (settings.damaged_share or settings.repeat_share):
        yield Obstacle("Damaged copies and repeats need one output a screen.", {"together": False})
    if settings.damaged_share and settings.suggestions_from:
        yield Obstacle("A damaged copy has no suggested errors, which would give it away.", {"damaged_share": 0})
    if settings.calibration and settings.suggestions_from:
        yield Obstacle("A calibration pair has no suggested errors, which would give it away.", {"calibration": []})
    if settings.level and settings.level not in settings.levels:
        yield Obstacle(
            f"This preset has no {settings.level} level. Its levels: {listing(settings.levels)}.", {"level": None}
        )
    if policy_of(settings).on_demand and settings.series > 1:
        yield Obstacle("A shared pool has no series, as nobody's share is known in advance.", {"series": 1})
    yield from _in_admission(protocol)
    measures = [measure.name for measure in protocol.measures() if not measure.standardised]
    if unknown := {name for pair in settings.calibration for name in pair.expected} - set(measures):
        yield Obstacle(f"Calibration expects a score for {listing(unknown)}; the measures are {listing(measures)}.")
    for measure in protocol.measures():
        low, high = measure.bounds or (-inf, inf)
        if not all(low <= pair.expected.get(measure.name, low) <= high for pair in settings.calibration):
            yield Obstacle(f"Calibration expects a score for {measure.name} outside its scale of {low} to {high}.")
    if any(not pair.reference and not pair.source for pair in settings.calibration):
        yield Obstacle("Each calibration pair needs a reference or a source.")


def _in_admission(protocol: AnyProtocol) -> Iterator[Obstacle]:
    settings = protocol.settings
    if settings.join_limit and not policy_of(settings).on_demand:
        yield Obstacle("An open link needs a shared pool.", {"assignment": "pool"})
    if settings.qualification_mark is not None and not settings.qualification:
        yield Obstacle("A pass mark needs a qualification test.", {"qualification": 5})


def _in_goal(protocol: AnyProtocol) -> Iterator[Obstacle]:
    settings = protocol.settings
    if protocol.once_per_segment:
        even = {"assignment": "fixed", "goal": "rank", "budget": None, "budget_hours": None}
        yield Obstacle(f"{protocol.label} rotates its conditions evenly, so it can have no goal or budget.", even)
    elif settings.goal == "best" and not protocol.rates_outputs_singly:
        message = f"In {protocol.label.lower()} a model's score depends on its opponents, so all must meet evenly."
        yield Obstacle(message, {"goal": "rank"})
    elif settings.goal == "best" and settings.ranking_test == "wmt":
        message = "WMT's test takes all models to have had like segments, so finding the best needs the paired test."
        yield Obstacle(message, {"ranking_test": "permutation"})
    if settings.goal == "gate" and not settings.baseline:
        yield Obstacle("To decide the gate, name the baseline model.")
    if settings.level:
        yield Obstacle("A level asks for every item to be judged, which a goal or budget rules out.", {"level": None})


def in_budget(work: Workload) -> Iterator[Obstacle]:
    """After `wanted` has been set."""
    settings, units = work.protocol.settings, work.units(work.tests)
    if not 2 <= len({model for task in work.tests for model in task.models}) <= _MOST_STEERED and units:
        yield Obstacle(f"A round with a goal or a budget compares 2 to {_MOST_STEERED} models.")
    first = (task for unit in units[: 1 if settings.context else 3] for task in unit)
    if settings.budget and settings.budget < (least := sum(task.wanted * len(task.items) for task in first)):
        message = f"The budget counts judgments over all models, and a first look at each of them takes {least:,}."
        yield Obstacle(message, {"budget": least})


def _in_double_judging(protocol: AnyProtocol) -> Iterator[Obstacle]:
    # Where judgments are pooled rather than averaged, those of the chosen segments would count double.
    averages = all(measure.average_evaluators for measure in protocol.measures())
    if protocol.once_per_segment or not averages:
        yield Obstacle(f"In {protocol.label}, every item has the same number of evaluators.", {"double_share": 0})
    if protocol.settings.assignment not in ("fixed", "pool"):
        yield Obstacle("Only a fixed plan or a pool can have a share judged by two people.", {"double_share": 0})


def in_calibration(protocol: AnyProtocol, segment: Segment) -> Iterator[Obstacle]:
    """A calibration pair must look like this ordinary segment, or evaluators would know it for a check."""
    pairs = protocol.settings.calibration
    usual = protocol.inputs(Item(segment.language, segment.source, segment.references)).keys()
    shown = (Item(segment.language, pair.source, [pair.reference] if pair.reference else []) for pair in pairs)
    if any(protocol.inputs(item).keys() != usual for item in shown):
        yield Obstacle(
            f"The other screens show the {' and the '.join(usual)}. Give each calibration pair just that, "
            "or it would stand out."
        )
    if pairs and protocol.settings.together and len(segment.outputs) > 1:
        yield Obstacle(
            "A calibration pair would be alone on its screen, which would give it away.", {"together": False}
        )


def in_languages(protocol: AnyProtocol, spoken: Collection[str]) -> Iterator[Obstacle]:
    if protocol.settings.calibration and len(spoken) > 1:
        yield Obstacle("Calibration pairs are in one language. Run one campaign for each language.")


def count_items(protocol: AnyProtocol, segments: Sequence[Segment]) -> int:
    """Without making them all: a hundred models make 4,950 pairs of every segment."""
    by_size = {len(segment.outputs): segment for segment in segments}
    items = {size: sum(map(len, protocol.tasks(segment, Random(0)))) for size, segment in by_size.items()}
    return sum(items[len(segment.outputs)] for segment in segments)


def in_size(items: int, protocol: AnyProtocol, planned: int = 0, each: int = 1) -> Iterator[Obstacle]:
    """`planned` judgments are wanted already. Each item gets `each`, unless the settings say how many."""
    judgments = planned + items * (protocol.settings.judgments_per_item or each)
    if judgments > MOST_JUDGMENTS:
        fewer = "segments, models or evaluators per item"
        yield Obstacle(
            f"That is {judgments:,} judgments, and a campaign holds up to {MOST_JUDGMENTS:,}. Take fewer {fewer}."
        )


def reasons_left_out(protocol: AnyProtocol, name: str, segments: list[Segment]) -> list[str]:
    reasons = Counter(filter(None, (unfit(protocol, segment) for segment in segments)))
    return [f"{count} segments of '{name}' {reason}." for reason, count in reasons.items()]


def blanks(name: str, sample: list[Segment]) -> list[str]:
    """An empty output is judged like any other, so one that is only a gap in a sheet would cost its model dearly."""
    found = []
    empty = Counter(model for segment in sample for model, text in segment.outputs.items() if not text.strip())
    if empty:
        counts = listing(f"{count:,} of {model}" for model, count in empty.items())
        found.append(f"Some outputs in the sample of '{name}' are empty, and will be judged as they are: {counts}.")
    if 0 < (bare := sum(not segment.references for segment in sample)) < len(sample):
        found.append(f"The reference is missing for {bare:,} of the {len(sample):,} sampled segments of '{name}'.")
    return found


def in_dataset(
    protocol: AnyProtocol, name: str, segments: list[Segment], usable: list[Segment], aside: int
) -> Iterator[Obstacle]:
    """`aside` is how many of its segments go to practice and qualification."""
    settings = protocol.settings
    spare = len(usable) - aside
    if spare < (settings.segments or 1):
        why = "".join(f" {reason}" for reason in reasons_left_out(protocol, name, segments))
        needed = f"{(settings.segments or 1) + aside}" + (f", {aside} of them to practise on" if aside else "")
        mend: Json | None = (
            {"segments": spare} if spare > 0 else {"practice": 0, "qualification": 0} if usable else None
        )
        yield Obstacle(f"'{name}' has {len(usable)} usable segments, and the design needs {needed}.{why}", mend)
    documents = len({segment.document for segment in usable} - {None})
    if 0 < documents < settings.min_documents:
        message = f"'{name}' has {documents} documents, and the design draws from {settings.min_documents}."
        yield Obstacle(message, {"min_documents": documents})


def conditions_of(tasks: list[Task]) -> int:
    return max(Counter(task.items[0].segment_id for task in tasks).values(), default=0)


def needed_evaluators(protocol: AnyProtocol, conditions: int, judgments: int) -> int:
    return judgments * conditions if protocol.once_per_segment else judgments


def usual_judgments(work: Workload) -> int:
    """Judgments per item where the settings leave it open: the level's, else two if there are the people."""
    settings = work.protocol.settings
    able = settings.join_limit + min((_able(work, tasks) for tasks in _by_language(work).values()), default=1)
    conditions = conditions_of(work.tests) or 1
    lowest = next(iter(settings.levels), None)
    if not settings.level:
        usual = settings.levels[lowest].judgments if lowest else 2
        usual = 1 if settings.double_share or settings.is_adaptive else usual
        return int(max(1, min(usual, able // needed_evaluators(work.protocol, conditions, 1))))
    # The lowest level is exact. Above it, each further evaluator takes a full share, if the team is known.
    known = not settings.join_limit and not settings.qualification
    further = able // conditions if known and settings.level != lowest else 0
    return int(max(settings.levels[settings.level].judgments, further))


def _by_language(work: Workload) -> dict[str, list[Task]]:
    tasks = defaultdict(list)
    for task in work.tests:
        tasks[task.language].append(task)
    return tasks


def _able(work: Workload, tasks: list[Task]) -> int:
    """The fewest people who may judge any one of these tasks, which share a language."""
    by_translator = {task.segment.translator: task for task in tasks if task.segment}
    return min(sum(work.may_judge(person, task) for person in work.people) for task in by_translator.values())


def in_level(protocol: AnyProtocol, chosen: int | None) -> Iterator[Obstacle]:
    """`chosen` is the judgments per item that the settings ask for in so many words."""
    name = protocol.settings.level
    if name and chosen and chosen < (least := protocol.settings.levels[name].judgments):
        yield Obstacle(f"The {name} level takes {least} judgments of each item.", {"level": None})


def in_people(work: Workload) -> Iterator[Obstacle]:
    settings = work.protocol.settings
    yield from in_level(work.protocol, settings.judgments_per_item)
    names, spoken = {person.name for person in work.people}, settings.evaluator_languages
    if strangers := [name for name in spoken if name not in names]:  # misspelt, they would get every language
        yield Obstacle(f"Languages are set for people who are not among the evaluators: {listing(strangers)}.")
    yield from in_team(work, settings.judgments_per_item)


def in_team(work: Workload, chosen: int | None) -> Iterator[Obstacle]:
    protocol, settings = work.protocol, work.protocol.settings
    level = settings.levels.get(settings.level or "")
    wanted = max(chosen or 0, level.judgments if level else 0)
    by_language = _by_language(work)
    for language, tasks in by_language.items():
        models = sorted({model for task in tasks for model in task.models})
        if level and len(models) < level.models:
            yield Obstacle(
                f"The {settings.level} level compares {level.models} models, and {language} has {len(models)}.",
                _lower_level(work),
            )
        conditions = conditions_of(tasks)
        able = settings.join_limit + _able(work, tasks)
        if able < (needed := max(1, needed_evaluators(protocol, conditions, wanted))):
            named = settings.join_limit + sum(work.speaks(person, language) for person in work.people)
            barred = " (nobody judges a reference that they wrote)" if able < named else ""
            which = f" for {language}" * (len(by_language) > 1)
            message = f"This design needs {needed} evaluator{'s' * (needed > 1)}{which} and has {able}{barred}."
            yield Obstacle(message, _fewer(work, able, conditions, models) if able else None)
        elif settings.double_share and able < 2:
            message = f"Having a share judged by two people takes two evaluators for {language}, and there is one."
            yield Obstacle(message, {"double_share": 0})


def _lower_level(work: Workload) -> Json:
    names = [None, *work.protocol.settings.levels]
    return {"level": names[names.index(work.protocol.settings.level) - 1]}


def _fewer(work: Workload, able: int, conditions: int, models: list[str]) -> Json:
    settings = work.protocol.settings
    if not settings.level:
        return {"judgments_per_item": None if work.protocol.once_per_segment else able}
    level = settings.levels[settings.level]
    room = able // level.judgments - (conditions - len(models))
    if work.protocol.once_per_segment and level.models <= room < len(models):
        return {"models": models[:room]}
    return _lower_level(work)


def over_limit(screens: int) -> Obstacle:
    return Obstacle(f"At {screens} screens each, the evaluators cannot cover the work.", {"work_limit": None})


def in_plan(deal: Deal) -> Iterator[Obstacle]:
    work, settings = deal.work, deal.work.protocol.settings
    is_dealt = not policy_of(settings).on_demand and not settings.qualification
    if not is_dealt or all(deal.missing(task) <= 0 for task in work.tests):
        return
    if settings.work_limit:
        yield over_limit(settings.work_limit)
    elif settings.context and not work.protocol.once_per_segment:
        message = "A whole document goes to one evaluator, and too few of them wrote none of its references."
        yield Obstacle(message, {"context": 0})
