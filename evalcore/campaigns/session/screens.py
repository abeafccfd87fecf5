"""What each assignment shows, and how an answer says that it is about those texts.

An id is not enough, since restoring a backup gives ids out again.
"""

import json
from collections import OrderedDict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock
from weakref import WeakKeyDictionary

from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.store.database import Store
from evalcore.store.records import load_items
from evalcore.store.session import Session, among

Shown = dict[str, str]
_KEPT = 10_000


def digests(kind: str, content: Json | None) -> Shown:
    """One for each part of a screen that has text, such as the source and the outputs.

    They are made only of what the browser receives, so they give nothing away.
    """
    parts = {name: list(_texts(part)) for name, part in (content or {}).items()}
    # The absence of a hint is something that was shown, too.
    named = {name: texts for name, texts in parts.items() if texts or (content or {})[name] is None}
    return {name: sha256(json.dumps(texts).encode()).hexdigest()[:16] for name, texts in named.items()} | {"kind": kind}


def _texts(part: object) -> Iterator[str]:
    """The words alone: their boundaries and direction may be worked out differently after an upgrade."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, dict):
        yield from _texts(next((part[key] for key in ("text", "pieces") if key in part), list(part.values())))
    elif isinstance(part, list):
        for inner in part:
            yield from _texts(inner)


@dataclass
class Screen:
    assignment: int
    position: int
    kind: str
    items: dict[int, Item]  # by id, in the order shown
    protocol: AnyProtocol
    # Working out word boundaries is slow, and they are too large to keep, so only the digests are remembered.
    _shown: Shown | None = None

    def for_browser(self) -> Json:
        content = self.protocol.show(list(self.items.values())) if self.items else None
        self._shown = digests(self.kind, content)
        return {"content": content, "shown": self._shown}

    @property
    def shown(self) -> Shown:
        return self._shown or self.for_browser()["shown"]

    def matches(self, shown: Mapping[str, str]) -> bool:
        """A manager may show or hide the source or the reference meanwhile, so only common parts are compared."""
        common = self.shown.keys() & shown.keys()
        return len(common) >= min(2, len(self.shown)) and all(self.shown[part] == shown[part] for part in common)


def load(db: Session, protocol: AnyProtocol, evaluator_id: int, clause: str) -> list[Screen]:
    """An evaluator's screens. `clause` chooses and orders their assignments, and is never user input."""
    query = f"SELECT id, position, task_id, item_ids FROM assignments WHERE evaluator_id = ? AND {clause}"
    rows = db.rows(query, evaluator_id)
    if not rows:
        return []
    items = load_items(db, [item_id for row in rows for item_id in row[3]])
    kinds = dict(db.rows(f"SELECT id, kind FROM tasks WHERE {among('id', [row[2] for row in rows])}"))
    return [
        Screen(id_, position, kinds[task_id], {item_id: items[item_id] for item_id in item_ids}, protocol)
        for id_, position, task_id, item_ids in rows
    ]


# The screens lately handed out, by edition, evaluator and assignment, so that checking an answer needs no query.
_recent: WeakKeyDictionary[Store, OrderedDict[tuple[int, int, int], Screen]] = WeakKeyDictionary()
_lock = Lock()


def remember(store: Store, edition: int, evaluator_id: int, screens: Collection[Screen]) -> None:
    """`edition` is the store's from before the screens were read."""
    with _lock:
        recent = _recent.setdefault(store, OrderedDict())
        recent.update({(edition, evaluator_id, screen.assignment): screen for screen in screens})
        while len(recent) > _KEPT:
            recent.popitem(last=False)


def find(store: Store, protocol: AnyProtocol, evaluator_id: int, assignments: Collection[int]) -> dict[int, Screen]:
    """Of these assignments, those that are this evaluator's."""
    with _lock:
        recent = _recent.get(store, OrderedDict())
        found = {id_: screen for id_ in assignments if (screen := recent.get((store.edition, evaluator_id, id_)))}
    if others := set(assignments) - found.keys():
        with store.read() as db:
            found |= {screen.assignment: screen for screen in load(db, protocol, evaluator_id, among("id", others))}
    return found
