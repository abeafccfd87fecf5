"""A query checked against the data: campaigns that may be pooled, and filters that name what exists."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.reports.keys import (
    ERROR_KEYS,
    KEYS,
    NO_DOCUMENT,
    NOBODY,
    Attribute,
    evaluator_names,
    find_attributes,
    literal,
)
from evalcore.reports.query import Names, Query, as_key, as_names
from evalcore.store.adjudications import count_adjudications
from evalcore.store.cache import cached, lasting
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session
from evalcore.text import fold

_PURPOSES = ["test", "practice", "calibration", "control", "qualification"]


@dataclass(frozen=True)
class Scope:
    campaigns: tuple[Campaign, ...]
    attributes: tuple[Attribute, ...]
    filters: tuple[tuple[str, tuple[str, ...]], ...] = ()
    discards: bool = False  # whether excluded judgments are put back
    adjudications: int = 0  # how many stand in these campaigns
    outdated: int = 0  # of those, how many came before one of the answers that they replace
    originals: bool = False  # whether they are set aside

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(campaign.name for campaign in self.campaigns)

    @property
    def ids(self) -> list[int]:
        return [campaign.id for campaign in self.campaigns]

    @property
    def where(self) -> dict[str, tuple[str, ...]]:
        return dict(self.filters)

    @property
    def protocol(self) -> AnyProtocol:
        return self.campaigns[0].protocol

    @property
    def counted(self) -> str:
        """The column of `judgment_facts` that says whether a judgment counts."""
        return "scorable" if self.discards else "counted"

    @property
    def adjudicated(self) -> bool:
        return bool(self.adjudications) and not self.originals

    @property
    def measures_table(self) -> str:
        """The relation that holds the parts that count."""
        return "final_measures" if self.adjudicated else "measures"

    @property
    def keys(self) -> tuple[str, ...]:
        return (*KEYS, *(attribute.key for attribute in self.attributes))

    def text_keys(self, keys: Iterable[str]) -> list[str]:
        """Those that divide the texts, so that each of their values is a data set of its own."""
        people = {attribute.key for attribute in self.attributes if attribute.owner == "evaluator"}
        return [key for key in keys if key not in {"model", "evaluator", *ERROR_KEYS, *people}]

    def check(self, keys: Iterable[str], also: Sequence[str] = ()) -> list[str]:
        keys, known = list(keys), (*self.keys, *also)
        if unknown := [key for key in keys if key not in known]:
            raise InvalidInput(f"Results have no column '{unknown[0]}'. Choose from: {listing(known, 40)}.")
        return keys

    def measure(self, name: str | None) -> Measure:
        """By name, or the protocol's default."""
        measures = self.protocol.measures()
        for same in (str, fold):
            for measure in measures:
                if name is None or same(measure.name) == same(name):
                    return measure
        raise NotFound(f"There is no measure '{name}' here. Choose from: {listing((m.name for m in measures), 40)}.")

    def measures(self, names: Sequence[str]) -> list[Measure]:
        return [self.measure(name) for name in names] or [self.measure(None)]

    def conditions(self, *, errors: bool = False) -> tuple[str, dict[str, object]]:
        """SQL for the filters on judgments, or else for those on their errors, and its named values."""
        own = [(f"filter_{n}", key, values) for n, (key, values) in enumerate(self.filters)]
        own = [row for row in own if (row[1] in ERROR_KEYS) == errors]
        clauses = [f"{self.column(key)} IN (SELECT unnest(${name}::VARCHAR[]))" for name, key, _ in own]
        return " AND ".join([self.within, *clauses]), {name: list(values) for name, _, values in own}

    @property
    def within(self) -> str:
        """SQL for these campaigns. A literal list lets DuckDB skip the other campaigns' rows."""
        return f"campaign_id IN ({', '.join(map(str, self.ids))})"

    def column(self, key: str) -> str:
        """SQL for a key's value as reports name it, on `judgment_facts` or `measure_facts`."""
        columns = {attribute.key: attribute.column for attribute in self.attributes} | {
            "model": f"coalesce(model, {literal(self.protocol.baseline)})",
            "document": f"coalesce(document, '{NO_DOCUMENT}')",
            "campaign": "(SELECT name FROM campaigns c WHERE c.id = campaign_id)",
        }
        if len(self.campaigns) > 1:
            named = f"SELECT value FROM ({evaluator_names(self.ids)}) WHERE owner = evaluator_id"
            columns["evaluator"] = f"coalesce(({named}), evaluator)"
        return columns.get(key, key)


def resolve(store: Store, query: Query, also: Sequence[str] = ()) -> Scope:
    """`also` names further keys that may be filtered by."""
    scope = pooled(store, query.campaigns)
    filters = tuple(_filters(store, scope, query, also).items())
    # What is said of an evaluator must be what they gave.
    originals = bool(scope.adjudications) and (
        query.originals or "evaluator" in (*query.by, query.across, *dict(filters))
    )
    return replace(scope, filters=filters, discards=query.discards, originals=originals)


def _filters(store: Store, scope: Scope, query: Query, also: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The values that each key keeps. A key such as `model!`, typed as `model!=refA`, names those to leave out."""
    kept: dict[str, tuple[str, ...]] = {}
    for typed, values in sorted(query.where, key=lambda pair: pair[0].endswith("!")):
        (key,) = scope.check([typed if typed in scope.keys else typed.removesuffix("!")], also)
        known = _choices(store, scope, key)
        named = tuple(name for value in values for name in _matches(key, value, known))
        kept[key] = named if key == typed else tuple(name for name in kept.get(key, known) if name not in named)
        if not kept[key]:
            raise InvalidInput(f"These filters leave out every {key.replace('_', ' ')}.")
    return kept


@cached
def pooled(store: Store, names: tuple[str, ...]) -> Scope:
    if not names:
        raise InvalidInput("Name a campaign.")
    scope, has_adjudications = _described(store, names)
    first, *others = scope.campaigns
    if not others and not has_adjudications:
        return scope
    with store.read() as db:
        for other in others:
            if reason := _why_apart(db, first, other):
                raise InvalidInput(f"'{first.name}' and '{other.name}' cannot be pooled: {reason}.")
        adjudications, outdated = count_adjudications(db, scope.within)
    return replace(scope, adjudications=adjudications, outdated=outdated)


@lasting
def _described(store: Store, names: tuple[str, ...]) -> tuple[Scope, bool]:
    with store.read() as db:
        scope = Scope(tuple(load_campaign(db, name) for name in names), ())
        has_adjudications = bool(db.value(f"SELECT 1 FROM adjudication_measures WHERE {scope.within} LIMIT 1"))
        return replace(scope, attributes=find_attributes(db, scope.within)), has_adjudications


def _why_apart(db: Session, one: Campaign, other: Campaign) -> str | None:
    if _scoring(one.protocol) != _scoring(other.protocol):
        return "they are scored differently"
    if is_model_labelled(db, one) != is_model_labelled(db, other):
        return "one holds a model's labels and the other people's judgments"
    return None


def is_model_labelled(db: Session, campaign: Campaign) -> bool:
    """A campaign never holds both kinds, so any one answer tells."""
    return bool(db.value("SELECT origin = 'model-labelled' FROM answers WHERE campaign_id = ? LIMIT 1", campaign.id))


def _scoring(protocol: AnyProtocol) -> object:
    settings = protocol.settings
    return protocol.name, protocol.scheme(), settings.standardise_controls, settings.resample, settings.ranking_test


def compatible_campaigns(store: Store, campaign: str) -> list[str]:
    """The other campaigns that can be viewed together with this one."""
    with store.read() as db:
        own = load_campaign(db, campaign)
        query = "SELECT id FROM campaigns WHERE protocol = ? AND id <> ? ORDER BY id"
        others = [load_campaign(db, id_) for id_ in db.column(query, own.protocol.name, own.id)]
        return [other.name for other in others if not _why_apart(db, own, other)]


def has_adjudications(store: Store, campaign: Names) -> bool:
    """Whether `originals` makes any difference to these campaigns' results."""
    return pooled(store, as_names(campaign)).adjudicated


def attribute_keys(store: Store, campaign: Names) -> list[str]:
    """The attributes of segments and evaluators by which these campaigns can be broken down and filtered."""
    return [attribute.key for attribute in pooled(store, as_names(campaign)).attributes]


def choices(store: Store, campaign: Names, key: str) -> list[str]:
    """The values that a filter on `key` can take, whether or not they have been judged yet."""
    scope = pooled(store, as_names(campaign))
    return list(_choices(store, scope, *scope.check([as_key(key)], ["purpose"])))


def _choices(store: Store, scope: Scope, key: str) -> list[str]:
    return (_marked if key in ERROR_KEYS else _planned)(store, scope, key)


def _values(store: Store, scope: Scope, key: str) -> list[str]:
    if key in ("campaign", "purpose"):
        return list(scope.names) if key == "campaign" else _PURPOSES
    if key in ERROR_KEYS:
        query = f"SELECT DISTINCT {key} FROM measures WHERE {scope.within} AND {key} IS NOT NULL ORDER BY 1"
    elif key == "model" or scope.text_keys([key]):
        order = "min(segment_id)" if key in ("segment", "document") else "1"
        query = f"""SELECT {scope.column(key)} AS name FROM item_facts WHERE {scope.within} AND segment_id IS NOT NULL
                    GROUP BY name ORDER BY {order}"""
    else:
        query = f"""SELECT {scope.column(key)} FROM (
                        SELECT evaluator_id, evaluator FROM evaluator_facts
                        WHERE {scope.within} AND status NOT IN ('tester', 'key')
                        UNION SELECT NULL, '{NOBODY}' FROM unasked_answers WHERE {scope.within} AND evaluator_id IS NULL
                    ) ORDER BY evaluator_id"""
    scheme = {"error_type": scope.protocol.error_types(), "severity": list(scope.protocol.weights())}
    with store.read() as db:
        return list(dict.fromkeys([*scheme.get(key, []), *db.column(query)]))


_marked, _planned = cached(_values), lasting(_values)


def _matches(key: str, value: str, known: list[str]) -> list[str]:
    """The exact name; else whatever it spells in another case, heads as a group, or names without its group."""
    grouped = key in ("error_type", "dataset")
    found = [value] if value in known else [name for name in known if fold(name) == fold(value)]
    if grouped:
        found += [name for name in known if in_group(name, value)]
    if grouped and not found:
        found = [name for name in known if fold(name.rpartition("/")[2]) == fold(value)]
    if key == "evaluator" and not found:  # strangers of one name, in pooled campaigns
        found = [name for name in known if fold(name).startswith(f"{fold(value)} (")]
    if not found:
        raise NotFound(f"There is no {key.replace('_', ' ')} '{value}' here. Choose from: {listing(known, 40)}.")
    return found


def in_group(name: str, group: str) -> bool:
    return fold(name).startswith(f"{fold(group)}/")
