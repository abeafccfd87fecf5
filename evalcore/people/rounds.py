"""The campaigns that a person's one link leads to."""

from dataclasses import dataclass

from evalcore.store.session import Session


@dataclass(frozen=True)
class Round:
    evaluator_id: int
    campaign_id: int
    title: str  # as evaluators see it. A campaign's name may give away what is being compared
    languages: list[str]
    started: str
    waiting: bool  # it is open, and has work for them or may have


def rounds_of(db: Session, person_id: int) -> list[Round]:
    """Those with work first, then paused ones with work, then the rest; the latest first among equals."""
    rows = db.rows(
        """SELECT e.id, c.id, c.settings ->> 'title',
                  (SELECT list(DISTINCT d.language ORDER BY d.language) FROM campaign_datasets cd
                   JOIN datasets d ON d.id = cd.dataset_id WHERE cd.campaign_id = c.id),
                  strftime(c.created_at, '%Y-%m-%d'), c.state,
                  e.status IN ('active', 'candidate', 'tester', 'key')
                  AND NOT EXISTS (FROM exclusions WHERE evaluator_id = e.id AND lifted_at IS NULL)
                  AND (EXISTS (FROM assignments WHERE evaluator_id = e.id AND state = 'open')
                       OR (c.settings ->> 'assignment') <> 'fixed' AND e.status = 'active' AND NOT e.reached_end)
           FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
           WHERE e.person_id = ? AND e.import_id IS NULL ORDER BY c.id DESC""",
        person_id,
    )
    rows.sort(key=lambda row: {"open": 0, "paused": 1}.get(row[5], 2) if row[6] else 2)
    return [
        Round(evaluator_id, campaign_id, title, languages or [], started, bool(has_work) and state == "open")
        for evaluator_id, campaign_id, title, languages, started, state, has_work in rows
    ]


def others_waiting(db: Session, evaluator_id: int) -> int:
    """How many other campaigns have work for the person who is this evaluator."""
    person_id = db.value("SELECT person_id FROM evaluators WHERE id = ?", evaluator_id)
    return sum(one.waiting and one.evaluator_id != evaluator_id for one in rounds_of(db, person_id))
