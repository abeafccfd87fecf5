"""Hidden checks on an evaluator: a damaged copy of an output that they also judge, or the same one again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from evalcore import text
from evalcore.campaigns.assignment.workload import PlannedItem, Task, Workload


def controls_for(work: Workload, tasks: list[Task], lenders: Sequence[Task], rng: Random) -> list[tuple[Task, Task]]:
    """(original, control) pairs for one evaluator's tasks. Damaged copies borrow words from `lenders`."""
    settings, pairs = work.protocol.settings, []
    by_language: dict[str, list[Task]] = defaultdict(list)
    for task in lenders if settings.damaged_share else ():
        by_language[task.language].append(task)
    for control, share in (("damaged", settings.damaged_share), ("repeat", settings.repeat_share)):
        # Rounded by chance, so that a pool's small batches get their share too.
        for task in rng.sample(tasks, min(len(tasks), int(len(tasks) * share + rng.random())) if share else 0):
            item, *rivals = rng.sample(task.items, len(task.items)) if len(task.items) > 1 else task.items
            texts = None
            if control == "damaged":
                # Another output for the same segment would lend words that mean the same.
                others = rng.choices(by_language[task.language] or [task], k=8)
                donors = [
                    _output(other, other.items[0]) for other in others if other.items[0].segment_id != item.segment_id
                ]
                damaged = damage(_output(task, item), donors, rng)
                if damaged is None:
                    continue
                texts = {"output": damaged}
            copy = PlannedItem(item.dataset_id, item.segment_id, item.model, "control", control, texts, item.setup)
            shown = [copy]
            if rivals:  # the copy takes a rival's place, so the screen looks like any other
                shown += [replace(one, purpose="control", control="intact", id=None) for one in (item, *rivals[1:])]
                rng.shuffle(shown)
            pairs.append((task, Task(shown, task.language, task.segment)))
    return pairs


def _output(task: Task, item: PlannedItem) -> str:
    assert task.segment
    return task.segment.outputs[item.model or ""]


def damage(output: str, donors: list[str], rng: Random) -> str | None:
    """Swap about a third of the words for a phrase from another text: it reads well but means something else."""
    words = text.words(output)
    length = min(len(words), max(2, round(len(words) / 3)))
    for donor in donors if words else ():
        spare = text.words(donor)[1:]  # its first word's capital would give the swap away
        if not spare:
            continue
        first = rng.randrange(max(1, len(spare) - length + 1))
        phrase = donor[spare[first][0] : spare[min(first + length, len(spare)) - 1][1]]
        if text.fold(phrase) not in text.fold(output):
            start = rng.randint(min(1, len(words) - length), len(words) - length)
            return output[: words[start][0]] + phrase + output[words[start + length - 1][1] :]
    return None
