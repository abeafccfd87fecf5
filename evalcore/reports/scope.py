"""What a report is about: one or more compatible campaigns, a measure and filters, checked against the data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.text import fold

Names = str | Sequence[str]
Where = Mapping[str, Names] | None

ERROR_KEYS = ("error_type", "severity")
KEYS = ("model", "dataset", "language", "evaluator", *ERROR_KEYS, "campaign", "document", "segment")
NO_DOCUMENT = "(no document)"

_PURPOSES = ["test", "practice", "calibration", "control", "qualification"]


@dataclass(frozen=True)
class Scope:
    names: tuple[str, ...]
    where: dict[str, list[str]]
    discards: bool  # whether excluded judgments are put back
    campaigns: list[Campaign]

    def __repr__(self) -> str:
        """The key of cached results."""
        return repr((self.ids, self.where, self.discards, _scoring(self.protocol)))

    @property
    def ids(self) -> list[int]:
        return [campaign.id for campaign in self.campaigns]

    @property
    def protocol(self) -> AnyProtocol:
        return self.campaigns[0].protocol

    @property
    def counted(self) -> str:
        """The column of `judgment_facts` that says whether a judgment counts."""
        return "scorable" if self.discards else "counted"

    def measure(self, name: str | None) -> Measure:
        """By name, or the protocol's default."""
        measures = self.protocol.measures()
        for same in (str, fold):
            for measure in measures:
                if name is None or same(measure.name) == same(name):
                    return measure
        raise NotFound(f"There is no measure '{name}' here. Choose from: {listing((m.name for m in measures), 40)}.")

    def conditions(self, keys: Iterable[str]) -> tuple[str, dict[str, object]]:
        """SQL for the filters among `keys`, on `judgment_facts` or `measure_facts`, and its named values."""
        values: dict[str, object] = {key: self.where[key] for key in keys if key in self.where}
        clauses = [f"{self.column(key)} IN (SELECT unnest(${key}::VARCHAR[]))" for key in values]
        return " AND ".join([self.within, *clauses]), values

    @property
    def within(self) -> str:
        """SQL for these campaigns. A literal list lets DuckDB skip the other campaigns' rows."""
        return f"campaign_id IN ({', '.join(map(str, self.ids))})"

    def column(self, key: str) -> str:
        """SQL for a key's value as reports name it."""
        baseline = self.protocol.baseline.replace("'", "''")
        return {
            "model": f"coalesce(model, '{baseline}')",
            "document": f"coalesce(document, '{NO_DOCUMENT}')",
            "campaign": "(SELECT name FROM campaigns c WHERE c.id = campaign_id)",
        }.get(key, key)


def as_list(names: Names) -> list[str]:
    return (
        list(dict.fromkeys(map(str, names)))
        if isinstance(names, Iterable) and not isinstance(names, str)
        else [str(names)]
    )


def as_keys(names: Names, allowed: Sequence[str] = KEYS) -> list[str]:
    """From a list, or from `"model, error type"` as people type it."""
    typed = (part for name in as_list(names) for part in name.split(","))
    keys = list(dict.fromkeys(fold(part).replace(" ", "_").replace("-", "_") for part in typed if part.strip()))
    if unknown := [key for key in keys if key not in allowed]:
        raise InvalidInput(f"Results have no column '{unknown[0]}'. Choose from: {listing(allowed)}.")
    return keys


def resolve(
    store: Store, campaign: Names, where: Where = None, discards: bool = False, keys: Sequence[str] = KEYS
) -> Scope:
    names = tuple(as_list(campaign))
    filters: dict[str, list[str]] = {}
    scope = Scope(names, filters, discards, _campaigns(store, names))
    for typed, values in (where or {}).items():
        for key in as_keys(typed, keys):
            for value in as_list(values):
                filters.setdefault(key, []).extend(_matches(key, value, choices(store, names, key)))
    return scope


@cached
def _campaigns(store: Store, names: tuple[str, ...]) -> list[Campaign]:
    if not names:
        raise InvalidInput("Name a campaign.")
    with store.read() as db:
        first, *others = (load_campaign(db, name) for name in names)
    for other in others:
        if _scoring(other.protocol) != _scoring(first.protocol):
            raise InvalidInput(f"'{first.name}' and '{other.name}' are scored differently, so they cannot be pooled.")
    return [first, *others]


def _scoring(protocol: AnyProtocol) -> object:
    settings = protocol.settings
    return protocol.name, protocol.scheme(), settings.standardise_controls, settings.resample, settings.ranking_test


def compatible_campaigns(store: Store, campaign: str) -> list[str]:
    """The other campaigns that are scored in the same way, and so can be viewed together with this one."""
    with store.read() as db:
        own = load_campaign(db, campaign)
        query = "SELECT id FROM campaigns WHERE protocol = ? AND id <> ? ORDER BY id"
        others = [load_campaign(db, id_) for id_ in db.column(query, own.protocol.name, own.id)]
    return [other.name for other in others if _scoring(other.protocol) == _scoring(own.protocol)]


@cached
def choices(store: Store, campaign: Names, key: str) -> list[str]:
    """The values that a filter on `key` can take, whether or not they have been judged yet."""
    scope, (key,) = resolve(store, campaign), as_keys(key, (*KEYS, "purpose"))
    if key in ("campaign", "purpose"):
        return list(scope.names) if key == "campaign" else _PURPOSES
    if key == "evaluator":
        query = f"SELECT name FROM evaluators WHERE {scope.within} AND status NOT IN ('tester', 'key') ORDER BY id"
    elif key in ERROR_KEYS:
        query = f"SELECT DISTINCT {key} FROM measures WHERE {scope.within} AND {key} IS NOT NULL ORDER BY 1"
    else:
        order = "min(segment_id)" if key in ("segment", "document") else "1"
        query = f"""SELECT {scope.column(key)} FROM item_facts WHERE {scope.within} AND segment_id IS NOT NULL
                    GROUP BY 1 ORDER BY {order}"""
    scheme = {"error_type": scope.protocol.error_types(), "severity": list(scope.protocol.weights())}
    with store.read() as db:
        return list(dict.fromkeys([*scheme.get(key, []), *db.column(query)]))


def _matches(key: str, value: str, known: list[str]) -> list[str]:
    """The exact name; else whatever it spells in another case, heads as a group, or names without its group."""
    grouped = key in ("error_type", "dataset")
    found = [value] if value in known else [name for name in known if fold(name) == fold(value)]
    if grouped:
        found += [name for name in known if in_group(name, value)]
    if grouped and not found:
        found = [name for name in known if fold(name.rpartition("/")[2]) == fold(value)]
    if not found:
        raise NotFound(f"There is no {key.replace('_', ' ')} '{value}' here. Choose from: {listing(known, 40)}.")
    return found


def in_group(name: str, group: str) -> bool:
    return fold(name).startswith(f"{fold(group)}/")
