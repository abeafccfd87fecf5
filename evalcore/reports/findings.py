"""A protocol's own results, which are no ratio of sums."""

from evalcore.protocols.base import Finding, Protocol
from evalcore.reports.scope import ERROR_KEYS, KEYS, Names, Where, resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store


@cached
def findings(store: Store, campaign: Names, where: Where = None, *, discards: bool = False) -> list[Finding]:
    """Such as Bradley-Terry strengths or time saved. Each has a name, a title, an explanation and a `table`."""
    scope = resolve(store, campaign, where, discards)
    if type(scope.protocol).findings is Protocol.findings:  # spares loading every part for nothing
        return []
    condition, values = scope.conditions(key for key in KEYS if key not in ERROR_KEYS)
    with store.read() as db:
        query = f"SELECT * FROM measure_facts WHERE {condition} AND {scope.counted} ORDER BY answer_id"
        parts = db.frame(query, **values)
    return scope.protocol.findings(parts) if len(parts) else []
