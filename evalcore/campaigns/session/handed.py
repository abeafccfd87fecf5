"""The screens that were lately handed out. Their items never change, so checking an answer needs no query."""

from collections import OrderedDict
from collections.abc import Collection, Mapping
from threading import Lock
from weakref import WeakKeyDictionary

from evalcore.protocols.base import Item
from evalcore.store.database import Store
from evalcore.store.records import load_items
from evalcore.store.session import among

Screen = dict[int, Item]  # by id, in the order shown
_KEPT = 10_000

_recent: WeakKeyDictionary[Store, OrderedDict[tuple[int, int], Screen]] = WeakKeyDictionary()
_lock = Lock()


def remember(store: Store, evaluator_id: int, by_assignment: Mapping[int, Screen]) -> None:
    with _lock:
        recent = _recent.setdefault(store, OrderedDict())
        recent.update({(evaluator_id, assignment): screen for assignment, screen in by_assignment.items()})
        while len(recent) > _KEPT:
            recent.popitem(last=False)


def screens(store: Store, evaluator_id: int, assignments: Collection[int]) -> dict[int, Screen]:
    """Of these assignments, those that are this evaluator's. Each is forgotten once it is asked for."""
    with _lock:
        recent = _recent.get(store, OrderedDict())
        found = {id_: recent.pop((evaluator_id, id_)) for id_ in set(assignments) if (evaluator_id, id_) in recent}
    if others := set(assignments) - found.keys():
        with store.read() as db:
            query = f"SELECT id, item_ids FROM assignments WHERE {among('id', others)} AND evaluator_id = ?"
            shown = dict(db.rows(query, evaluator_id))
            items = load_items(db, [item_id for item_ids in shown.values() for item_id in item_ids])
        found |= {id_: {item_id: items[item_id] for item_id in item_ids} for id_, item_ids in shown.items()}
    return found
