"""Blanks names out of a lead's reasons. A lead sees every name, and may use one."""

import re
from collections.abc import Callable, Iterable

from evalcore.store.session import Session

_BLANK = "[…]"
_SHORTEST_PART = 3  # of a name, to be hidden by itself or in any case
# Chinese and Thai have no spaces, so only a Latin letter or a digit beside a name makes it another word.
_LETTER = "[A-Za-z0-9À-ɏ]"


def evaluators_names(db: Session, campaign_id: int, but: int | None = None) -> set[str]:
    """Whole, and each first or last name by itself."""
    people = db.column(
        """SELECT unnest([e.name, coalesce(e.outside_name, e.name)] || coalesce(p.former_names, []))
           FROM evaluators e LEFT JOIN people p ON p.id = e.person_id
           WHERE e.id IN (SELECT evaluator_id FROM evaluator_facts WHERE campaign_id = ?)
             AND e.id IS DISTINCT FROM ? AND e.status NOT IN ('tester', 'key')""",
        campaign_id,
        but,
    )
    return {*people, *(part for name in people for part in re.split(r"[\s,]+", name) if len(part) >= _SHORTEST_PART)}


def blanker(names: Iterable[str]) -> Callable[[str], str]:
    patterns = []
    for name in sorted(names, key=len, reverse=True):
        spelt = r"[\s_-]?".join(map(re.escape, re.split(r"[\s_-]+", name.strip(" _-")))) or re.escape(name)
        patterns.append(f"(?i:{spelt})" if len(name) >= _SHORTEST_PART else spelt)
    found = re.compile(rf"(?<!{_LETTER})(?:{'|'.join(patterns) or '(?!)'})(?!{_LETTER})")
    return lambda reason: found.sub(_BLANK, reason)
