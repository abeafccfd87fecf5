"""Takes away again, in a restored database, whatever was revoked or erased after its backup was made."""

from evalcore.people.erasing import erase_evaluator_in, erase_person_in
from evalcore.store.revocations import Revocations
from evalcore.store.session import Session, among, from_json, now

_LISTED = "IN (SELECT unnest(?::VARCHAR[]))"


def revoke_again(db: Session, revocations: Revocations) -> set[int]:
    """The view `revocations` defines the kinds. Returns the people who may no longer be able to sign in."""
    origin = f"{db.value('SELECT epoch_us(applied_at) FROM migrations WHERE version = 1')}:"

    def of(wanted: str) -> dict[str, str]:
        return {key: value for (kind, key), value in revocations.items() if kind == wanted and value}

    def ids(kind: str) -> list[int]:
        return [int(key.removeprefix(origin)) for key in of(kind) if key.startswith(origin)]

    workers = {key: int(who.removeprefix(origin)) for key, who in of("worker").items() if who.startswith(origin)}
    _await_workers(db, workers)
    db.run("UPDATE ticket_key SET secret = coalesce(?, secret)", of("ticket key").get(origin))
    _add_replacements(db, of("replacement"))
    _narrow_access(db, of("viewer"))
    revoke = "SET revoked_at = ? WHERE revoked_at IS NULL AND"
    db.run(f"UPDATE api_tokens {revoke} sha256 {_LISTED}", now(), list(of("token")))
    db.run(f"DELETE FROM sessions WHERE sha256 {_LISTED}", list(of("session")))
    affected = db.column(f"UPDATE links {revoke} sha256(token) {_LISTED} RETURNING person_id", now(), list(of("link")))

    away = among("id", ids("stood down"))
    affected += db.column(f"UPDATE people SET status = 'stood down' WHERE status = 'active' AND {away} RETURNING id")
    theirs = among("person_id", ids("stood down"))
    db.run(f"DELETE FROM sessions WHERE token IN (SELECT token FROM links WHERE {theirs})")
    return set(filter(None, affected + _erase(db, ids("erased person"), ids("erased evaluator"))))


def _erase(db: Session, people: list[int], evaluators: list[int]) -> list[int | None]:
    """Evaluators count too, because people may have been merged or separated since the backup."""
    named = "SELECT id FROM people WHERE status <> 'erased'"
    erased = db.column(f"{named} AND {among('id', people)}")
    for person_id in erased:
        erase_person_in(db, person_id)
    left = db.column(f"SELECT id FROM evaluators WHERE person_id IN ({named}) AND {among('id', evaluators)}")
    return erased + [erase_evaluator_in(db, evaluator_id) for evaluator_id in left]


def _await_workers(db: Session, workers: dict[str, int]) -> None:
    """Keep the ids of those who joined since the backup, under which their browsers hold their answers."""
    db.run(
        """INSERT OR REPLACE INTO crowd_keys
           SELECT key, NULL, id FROM (SELECT unnest(?::VARCHAR[]) AS key, unnest(?::BIGINT[]) AS id)
           ANTI JOIN evaluators USING (id)""",
        list(workers), list(workers.values()),
    )  # fmt: skip


def _add_replacements(db: Session, replacements: dict[str, str]) -> None:
    """Whoever was sent a new link since the backup keeps it. Otherwise they would have none that works."""
    query = f"SELECT sha256(token), token FROM links WHERE revoked_at IS NULL AND sha256(token) {_LISTED}"
    for digest, old in db.rows(query, list(replacements)):
        db.run(
            """INSERT INTO links SELECT * REPLACE ($new AS token) FROM links
               WHERE token = $old AND $new NOT IN (SELECT token FROM links)""",
            old=old,
            new=replacements[digest],
        )


def _narrow_access(db: Session, viewers: dict[str, str]) -> None:
    """A member may do only what both the backup and the latest record allow."""
    query = f"SELECT sha256(token), token, campaign_ids FROM links WHERE sha256(token) {_LISTED}"
    for digest, token, before in db.rows(query, list(viewers)):
        limits = [set(limit) for limit in (before, from_json(viewers[digest])) if limit is not None]
        both = sorted(set.intersection(*limits)) if limits else None
        db.run("UPDATE links SET role = 'viewer', campaign_ids = ? WHERE token = ?", both, token)
