"""What an evaluator may read of the adjudications of their own work. It names no model and no colleague."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from evalcore import languages, text
from evalcore.campaigns.review.adjudication.cases import marked_words
from evalcore.campaigns.review.adjudication.names import blanker, evaluators_names
from evalcore.campaigns.review.adjudication.points import is_same, is_score
from evalcore.people.rounds import rounds_of
from evalcore.protocols.base import Item, Json
from evalcore.store.adjudications import Ruling
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session, among, from_json

MOST_OUTPUTS = 500


def corrections(store: Store, evaluator_id: int) -> list[Json]:
    """For each of this person's rounds in which their work was adjudicated, as their link leads to only one.

    Each has its `title`, when it `started`, how many outputs were `reviewed` and `corrected`, and the latest of those
    `outputs` with the changes.
    """
    with store.read() as db:
        rounds = rounds_of(db, db.value("SELECT person_id FROM evaluators WHERE id = ?", evaluator_id))
        found = [
            {"title": one.title, "started": one.started} | _of_round(db, one.campaign_id, one.evaluator_id)
            for one in sorted(rounds, key=lambda one: -one.campaign_id)
        ]
    return [one for one in found if one["reviewed"]]


def _of_round(db: Session, campaign_id: int, evaluator_id: int) -> Json:
    query = "SELECT id, item_id, answer FROM adjudications WHERE campaign_id = ? AND list_contains(evaluator_ids, ?)"
    if not (reviewed := db.rows(query + " ORDER BY id DESC", campaign_id, evaluator_id)):
        return {"reviewed": 0}
    rulings = defaultdict(list)
    query = f"""SELECT adjudication_id, number, evaluator_id, action, given, result, reason FROM adjudication_decisions
                WHERE {among("adjudication_id", [row[0] for row in reviewed])} ORDER BY number"""
    for id_, number, whose, action, given, result, reason in db.rows(query):
        rulings[id_].append(Ruling(number, whose, action, from_json(given), from_json(result), reason))
    changed = [
        (item_id, changes)
        for id_, item_id, answer in reviewed
        if (changes := list(_changes(rulings[id_], evaluator_id, from_json(answer))))
    ]
    campaign, items = load_campaign(db, campaign_id), load_items(db, [item_id for item_id, _ in changed[:MOST_OUTPUTS]])
    models = db.column("SELECT DISTINCT model FROM items WHERE campaign_id = ? AND model IS NOT NULL", campaign_id)
    hide = blanker({*models, *evaluators_names(db, campaign_id, but=evaluator_id)})
    outputs = [_shown(campaign, items[item_id], changes, hide) for item_id, changes in changed[:MOST_OUTPUTS]]
    return {"reviewed": len(reviewed), "corrected": len(changed), "outputs": outputs}


def _changes(rulings: list[Ruling], evaluator_id: int, answer: Json) -> Iterator[Ruling]:
    """Their own that did not stand, then the errors that count and that they did not mark."""
    own = [ruling for ruling in rulings if ruling.evaluator_id == evaluator_id]
    for ruling in own:
        if ruling.given and is_score(ruling.given):
            score = answer["scores"][ruling.given["question"]] if "scores" in answer else answer["score"]
            if score != ruling.given["score"]:
                yield ruling._replace(action="change", result=ruling.given | {"score": score})
        elif ruling.action != "accept":
            yield ruling
    theirs = [ruling.result for ruling in own if ruling.result]
    for error in answer.get("errors", ()):
        if twin := next((one for one in theirs if is_same(one, error)), None):
            theirs.remove(twin)
        else:
            reason = next((ruling.reason for ruling in rulings if ruling.result == error), "")
            yield Ruling(0, None, "add", None, error, reason)


def _shown(campaign: Campaign, item: Item, changes: list[Ruling], hide: Callable[[str], str]) -> Json:
    def described(given: Json | None) -> Json | None:
        """Without its comment, which may be a colleague's."""
        kept = ("question", "score", "type", "severity", "side", "start", "end", "correction")
        return given and {key: given[key] for key in kept if key in given} | {"text": marked_words(item, given)}

    inputs = campaign.protocol.inputs(item)
    return {name: inputs[name] for name in ("source", "reference") if name in inputs} | {
        "output": text.passage(item.output or "", languages.target(item.language)),
        "changes": [
            {"action": action, "given": described(given), "result": described(result), "reason": hide(reason)}
            for _, _, action, given, result, reason in changes
        ],
    }
