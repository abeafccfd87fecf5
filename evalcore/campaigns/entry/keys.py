"""The qualification test's answer key: taking it from answers that exist, and what guessing scores against it."""

from collections import defaultdict
from contextlib import suppress
from random import Random
from statistics import quantiles

from evalcore.campaigns.review.quality.qualification import Sat, mark
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Item
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session

_GUESSERS = 200

# A campaign's own key comes before its evaluators' answers.
_OFFERED = """
SELECT list(item_id), list(answer::VARCHAR) FROM (
    SELECT 0 AS rank, task_id AS screen, task_id, id AS item_id, segment_id, expected AS answer FROM items
    WHERE campaign_id = $id AND purpose IN ('practice', 'qualification') AND expected IS NOT NULL
    UNION ALL
    SELECT 1, assignment_id, task_id, item_id, segment_id, answer FROM judgment_facts
    WHERE campaign_id = $id AND counted AND origin <> 'model-labelled')
WHERE segment_id IN (SELECT id FROM segments WHERE list_contains($sources::VARCHAR[], coalesce(source, '')))
GROUP BY rank, screen, task_id, if($singly, item_id, 0) ORDER BY rank, screen"""


def _shown(items: list[Item]) -> object:
    return items[0].source, frozenset(item.output for item in items)


def fill_key(db: Session, campaign: Campaign, source: Campaign) -> None:
    """Give the screens that lack a key the answers that `source` has for the very same texts."""
    protocol, singly = campaign.protocol, campaign.protocol.rates_outputs_singly
    query = """SELECT list(id ORDER BY id) FROM items WHERE campaign_id = ? AND expected IS NULL
               AND purpose IN ('practice', 'qualification') GROUP BY task_id, if(?, id, 0)"""
    lacking = db.column(query, campaign.id, singly)
    items = load_items(db, [id_ for ids in lacking for id_ in ids])
    rows = db.rows(_OFFERED, id=source.id, singly=singly, sources=[item.source or "" for item in items.values()])
    theirs, offered = load_items(db, [id_ for ids, _ in rows for id_ in ids]), defaultdict(list)
    for ids, answers in rows:
        by_text = {theirs[id_].output: answer for id_, answer in zip(ids, answers, strict=True)}
        offered[_shown([theirs[id_] for id_ in ids])].append(by_text)
    for ids in lacking:
        screen = [items[id_] for id_ in ids]
        for by_text in offered[_shown(screen)][:1]:
            with suppress(InvalidInput):  # such as an error of a type that this campaign does not offer
                answers = [protocol.answer_type.model_validate_json(by_text[item.output]) for item in screen]
                for id_, answer in zip(ids, protocol.check(screen, answers), strict=True):
                    db.run("UPDATE items SET expected = ? WHERE id = ?", answer.model_dump_json(), id_)


def can_lend_key(campaign: Campaign, source: Campaign) -> bool:
    own, other = campaign.protocol, source.protocol
    return (own.name, own.scheme()) == (other.name, other.scheme()) and not own.once_per_segment


def copy_key(store: Store, campaign: str, source: str) -> list[str]:
    """Take the qualification test's key from another campaign's key or people's judgments, imported ones too.

    Returns the segments that still lack a key, because the other campaign has no answer for their texts.
    """

    def copy(db: Session) -> list[str]:
        found, other = load_campaign(db, campaign), load_campaign(db, source)
        if not found.protocol.settings.qualification:
            raise InvalidInput("This campaign has no qualification test.")
        if not can_lend_key(found, other):
            raise InvalidInput(f"The answers of '{other.name}' are of another kind, so they cannot be the key.")
        query = """SELECT segment FROM item_facts WHERE campaign_id = ? AND expected IS NULL
                   AND purpose IN ('practice', 'qualification') ORDER BY segment_id"""
        before = db.column(query, found.id)
        fill_key(db, found, other)
        after = db.column(query, found.id)
        if before and after == before:
            names = listing(dict.fromkeys(after))
            raise InvalidInput(f"'{other.name}' has no person's answer for the texts of these segments: {names}.")
        return list(dict.fromkeys(after))

    return store.write(copy)


@cached
def guessing_score(store: Store, campaign: str) -> float | None:
    """The test score that one in twenty simulated guessers reaches. None until the key is complete."""
    with store.read() as db:
        found = load_campaign(db, campaign)
        query = """SELECT list(id ORDER BY id), list(expected::VARCHAR ORDER BY id) FROM items
                   WHERE campaign_id = ? AND purpose = 'qualification' GROUP BY task_id ORDER BY task_id"""
        screens = db.rows(query, found.id)
        items = load_items(db, [id_ for ids, _ in screens for id_ in ids])
    protocol, rng = found.protocol, Random(1)
    if not screens or any(None in keys for _, keys in screens):
        return None
    keyed = {
        id_: list(protocol.score(items[id_], protocol.answer_type.model_validate_json(key)))
        for ids, keys in screens
        for id_, key in zip(ids, keys, strict=True)
    }

    def guess() -> float:
        sat = []
        for ids, _ in screens:
            shown = [items[id_] for id_ in ids]
            answers = protocol.check(shown, protocol.simulate(shown, [rng.random() for _ in ids], rng))
            for id_, answer in zip(ids, answers, strict=True):
                sat.append(Sat("", "", list(protocol.score(items[id_], answer)), keyed[id_]))
        return mark(sat, raw_measures(protocol))["score"]

    return quantiles([guess() for _ in range(_GUESSERS)], n=20)[-1]
