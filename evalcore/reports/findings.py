"""A protocol's own results, which are no ratio of sums."""

from evalcore.protocols.base import Finding
from evalcore.reports.query import Names, Query, Where
from evalcore.reports.scope import resolve
from evalcore.store.cache import cached
from evalcore.store.database import Store


@cached
def findings(store: Store, campaign: Names, where: Where = None, *, discards: bool = False) -> list[Finding]:
    """Such as Bradley-Terry strengths or time saved. Each has a name, a title, an explanation and a `table`."""
    scope = resolve(store, Query.of(campaign, None, where, discards=discards))
    if not scope.protocol.findings_title:
        return []
    condition, values = scope.conditions()
    with store.read() as db:
        query = f"""SELECT * REPLACE ({scope.column("evaluator")} AS evaluator) FROM measure_facts
                    WHERE {condition} AND {scope.counted} ORDER BY judgment_id"""
        parts = db.frame(query, **values)
    return scope.protocol.findings(parts) if len(parts) else []
