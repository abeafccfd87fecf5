"""What a ranking supports, in plain words."""

from collections.abc import Sequence

from evalcore.reports.contest import Contest

_MOST_NAMED = 4


def verdict(contest: Contest) -> str:
    opening = "".join(f"In {value}: " for value in contest.sample.group.values())
    return opening + _claim(contest)


def _claim(contest: Contest) -> str:
    leader, *rest = contest.order
    name = contest.models[leader]
    if not rest:
        return f"Only {name} has been scored, so there is nothing to compare it with."
    rivals = [contest.models[index] for index in rest if not contest.wins[leader, index]]
    if not rivals:
        beaten = contest.models[rest[0]] if len(rest) == 1 else f"each of the other {len(rest)}"
        return f"{name} is the best: it beats {beaten} by more than chance would explain."
    if not contest.wins.any():
        if contest.significant().any():
            return (
                "No winner can be named: different people judged the models, and their harshness may explain the gaps."
            )
        return "No model has been shown to be better than another: the differences so far could be chance."
    beaten = f" It does beat the other {len(rest) - len(rivals)}." if len(rest) - len(rivals) > 1 else ""
    if len(rest) - len(rivals) == 1:
        beaten = f" It does beat {contest.models[contest.wins[leader].argmax()]}."
    return f"{name} comes first, but has not been shown to be better than {_either(rivals)}.{beaten}"


def _either(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} others"]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
