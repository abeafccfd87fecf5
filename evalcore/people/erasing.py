"""Removes who a person was, and keeps what they judged."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from evalcore import protocols
from evalcore.people import links, renaming
from evalcore.people.records import Person, load_person
from evalcore.store.measures import rescore
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, among, from_json, now, to_json
from evalcore.text import fold

# Inside a sentence, a shorter name ("A", "12") is more likely to be an ordinary word.
_SHORTEST_IN_PROSE = 3
_NOT_PEOPLE = ("campaign", "campaigns", "dataset", "datasets", "model", "models", "preset", "segment")


def erase_evaluator_in(db: Session, evaluator_id: int) -> int | None:
    """Erase a person's part in one campaign, and leave their others. Returns the id of the person now erased."""
    person_id: int | None = db.value("SELECT person_id FROM evaluators WHERE id = ?", evaluator_id)
    if person_id is None:
        return None
    person = load_person(db, person_id)
    if person.status != "erased" and db.value("SELECT count(*) > 1 FROM evaluators WHERE person_id = ?", person_id):
        person = renaming.detach(db, person, evaluator_id)
    erase_person_in(db, person.id)
    return person.id


def erase_person_in(db: Session, person_id: int) -> None:
    """Give a person a meaningless name everywhere, and delete their details. It does nothing a second time."""
    if not db.value("SELECT 1 FROM people WHERE id = ? AND status <> 'erased'", person_id):
        return
    person = load_person(db, person_id)
    parts = db.rows("SELECT id, outside_name FROM evaluators WHERE person_id = ?", person_id)
    names = {person.name, *person.former_names, *(outside for _, outside in parts if outside)}
    scrub = _Scrubber(person, names)
    theirs = among("evaluator_id", [id_ for id_, _ in parts])
    # With the later rounds that carry their judgments.
    campaigns = db.column("SELECT campaign_id FROM evaluator_facts WHERE person_id = ?", person_id)

    db.run(
        """UPDATE people SET name = ?, status = 'erased', erased_at = ?, languages = [], email = NULL,
                             pay_rate = NULL, former_names = [] WHERE id = ?""",
        scrub.alias, now(), person_id,
    )  # fmt: skip
    db.run("UPDATE evaluators SET name = ?, outside_name = NULL WHERE person_id = ?", scrub.alias, person_id)
    links.revoke(db, "person_id", person_id)
    for table in ("drafts", "sessions", "evaluator_attributes"):
        db.run(f"DELETE FROM {table} WHERE {theirs}")
    _rewrite(db, "exclusions", "reason", among("campaign_id", campaigns), scrub)
    _rewrite(db, "adjudication_decisions", "reason", among("campaign_id", campaigns), scrub)
    _rewrite(db, "submissions", "note", among("campaign_id", campaigns), scrub)
    _rewrite(db, "campaigns", "settings", among("id", campaigns), scrub.settings)
    _scrub_answers(db, theirs, scrub)
    answered = f"id IN (SELECT import_id FROM evaluators WHERE person_id = {person_id:d})"
    _rewrite(db, "imports", "name", answered, scrub)

    # While somebody else bears one of the names, what concerns other campaigns must go on naming them.
    shared = bool(scrub.folded.intersection(map(fold, db.column("SELECT DISTINCT name FROM people"))))
    ours = db.column(f"SELECT name FROM campaigns WHERE {among('id', campaigns)}")

    def in_audit(stored: str) -> str | None:
        details = from_json(stored)
        about_them = "person" in details or details.get("campaign") in ours or details.get("name") in ours
        return to_json(scrub(details)) if about_them or not shared else stored

    _rewrite(db, "audit", "details", "true", in_audit)
    if not shared:
        _rewrite(db, "segments", "translator", "true", scrub.whole)
        _rewrite(db, "saved_queries", "query", "true", scrub.query)


def _scrub_answers(db: Session, theirs: str, scrub: "_Scrubber") -> None:
    """The reasons and comments that they typed, and every copy. A name that the judged texts hold is not theirs."""
    rows = db.rows(
        f"""SELECT item_id, answer, concat_ws(' ', source, output, refs) FROM answers JOIN item_texts USING (item_id)
            WHERE {theirs} AND list_bool_or([contains(answer, name) FOR name IN ?::VARCHAR[]])""",
        scrub.spellings,
    )
    items = {item_id for item_id, answer, texts in rows if scrub.typed(answer) != answer and scrub(texts) == texts}
    signed = among("item_id", items)
    copies = f"original_id IN (SELECT id FROM answers WHERE {theirs} AND {signed})"
    _rewrite(db, "answers", "answer", f"{theirs} AND {signed}", scrub.typed)
    _rewrite(db, "unasked_answers", "answer", copies, scrub.typed)
    _rewrite(db, "adjudications", "answer", signed, scrub.typed)
    for column in ("given", "result"):
        _rewrite(db, "adjudication_decisions", column, signed, scrub.typed)
    scored = "SELECT campaign_id FROM answers WHERE {} UNION SELECT campaign_id FROM unasked_answers WHERE {}"
    for campaign_id in db.column(scored.format(signed, copies)):
        rescore(db, load_campaign(db, campaign_id))


@cache
def _ordinary_words() -> frozenset[str]:
    """Those of the presets' own titles and instructions. Some are names too, such as "Mark"."""
    presets = (protocols.from_preset(name).settings for name in protocols.preset_names())
    return frozenset(word for one in presets for word in re.findall(r"\w+", f"{one.title} {one.instructions}"))


class _Scrubber:
    """Replaces a person's names throughout a JSON value."""

    def __init__(self, person: Person, names: set[str]) -> None:
        self.alias = f"erased-{person.id}"
        references = {f"{name} #{id_}" for name in names for id_ in (person.id, *person.former_ids)}
        spellings = names | references | ({person.email} if person.email else set())
        self.folded = set(map(fold, spellings))
        self.spellings = sorted((one for one in spellings if len(one) >= _SHORTEST_IN_PROSE), key=len, reverse=True)
        # "Anna #99" is a namesake.
        self._in_prose = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, self.spellings))})(?![\w-]| #\d)")

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._field(key, inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self, value))
        return self._in_prose.sub(self.alias, self.whole(value)) if isinstance(value, str) else value

    def _field(self, key: str, value: Any) -> Any:
        if key == "evaluator_languages" and isinstance(value, dict):
            return {self.whole(who): spoken for who, spoken in value.items()}
        return value if key in _NOT_PEOPLE else self(value)

    def whole(self, text: str) -> str:
        return self.alias if fold(text) in self.folded else text

    def settings(self, stored: str) -> str | None:
        """Only the settings that can name a person: an evaluator called "Major" must not rename a severity."""
        settings = from_json(stored)
        prose = {key: self._told(settings[key]) for key in ("title", "summary", "instructions") if key in settings}
        return to_json(settings | prose | self({"evaluator_languages": settings.get("evaluator_languages", {})}))

    def _told(self, text: str) -> str:
        """In what evaluators are told, an ordinary word that opens a sentence is no name: "Mark the errors"."""

        def replaced(found: re.Match[str]) -> str:
            opens = text[: found.start()].rstrip(" ")[-1:] in ".!?\n-*•)"
            return found[0] if opens and found[0] in _ordinary_words() else self.alias

        return self._in_prose.sub(replaced, self.whole(text))

    def typed(self, stored: str) -> str:
        """In an answer, only the reasons and comments: the rest is the judgment itself."""

        def within(fields: dict[str, Any]) -> dict[str, Any]:
            return fields | {key: self(fields[key]) for key in ("reason", "comments") if key in fields}

        scrubbed = json.loads(stored, object_hook=within)
        return stored if scrubbed == from_json(stored) else str(to_json(scrubbed))

    def query(self, sql: str) -> str:
        """Only whole strings in quotes, so that the query still runs."""

        def literal(found: re.Match[str]) -> str:
            return f"'{self.alias}'" if fold(found[1].replace("''", "'")) in self.folded else found[0]

        return re.sub(r"'((?:[^']|'')*)'", literal, sql)


def _rewrite(db: Session, table: str, column: str, where: str, change: Callable[[str], str | None]) -> None:
    for old in db.column(f"SELECT DISTINCT {column} FROM {table} WHERE {where} AND {column} IS NOT NULL"):
        if (new := change(old)) != old:
            db.run(f"UPDATE {table} SET {column} = ? WHERE {where} AND {column}::VARCHAR = ?", new, old)
