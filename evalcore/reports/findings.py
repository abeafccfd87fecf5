"""A protocol's own results, which are no ratio of sums."""

from evalcore.protocols.base import AnyProtocol, Finding, Protocol
from evalcore.reports.scope import ERROR_KEYS, KEYS, Names, Where, resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store


def has_findings(protocol: AnyProtocol) -> bool:
    return type(protocol).findings is not Protocol.findings


@cached
def findings(store: Store, campaign: Names, where: Where = None, *, discards: bool = False) -> list[Finding]:
    """Such as Bradley-Terry strengths or time saved. Each has a name, a title, an explanation and a `table`."""
    scope = resolve(store, campaign, where, discards)
    if not has_findings(scope.protocol):
        return []
    condition, values = scope.conditions(key for key in KEYS if key not in ERROR_KEYS)
    with store.read() as db:
        query = f"SELECT * FROM measure_facts WHERE {condition} AND {scope.counted} ORDER BY answer_id"
        parts = db.frame(query, **values)
    return scope.protocol.findings(parts) if len(parts) else []
