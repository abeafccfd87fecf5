"""What a viewer who is limited to chosen campaigns may see of the metrics.

A dataset can serve many campaigns, each with models of its own. Such a viewer sees the datasets of their campaigns,
and in each only the models that their campaigns judge there.
"""

from typing import Any

from evalcore.errors import NotFound, listing
from evalcore.metrics import imported
from evalcore.reports.query import as_names
from evalcore.store.permissions import ConfinedCall, viewers


def _models_in(call: ConfinedCall) -> list[str]:
    """Checks the dataset. Its name may head a family (`news/en-de`, `news/en-fr`), all of which must be visible."""
    name = call.arguments["dataset"]
    with call.store.read() as db:
        family = db.column("SELECT name FROM datasets WHERE name = $name OR starts_with(name, $name || '/')", name=name)
    if not family or not set(family) <= set(call.datasets):
        raise NotFound(f"There is no dataset '{name}'. Datasets: {listing(call.datasets)}.")
    return sorted(set.intersection(*(set(call.models_by_dataset.get(member, ())) for member in family)))


def _filters(call: ConfinedCall) -> Any:
    models, found = _models_in(call), call.run()
    return found | {"model": models, "campaign": [name for name in found["campaign"] if name in call.campaigns]}


def _on_a_dataset(call: ConfinedCall) -> Any:
    models, where = _models_in(call), dict(call.arguments["where"] or {})
    call.check("campaign", "campaign", call.campaigns)
    call.check("reference_models", "model", models)
    call.checked(where.get("campaign"), "campaign", call.campaigns)
    if "baseline" in call.arguments:
        call.check("baseline", "model", models)
    call.arguments["where"] = where | {"model": call.checked(where.get("model", models), "model", models)}
    return call.run()


def _on_a_campaign(call: ConfinedCall) -> Any:
    call.check("campaign", "campaign", call.campaigns)
    query = """SELECT DISTINCT model FROM items WHERE model IS NOT NULL
               AND campaign_id IN (SELECT id FROM campaigns WHERE id IN $campaigns AND name IN $names) ORDER BY 1"""
    call.check("reference_models", "model", call.visible(query, names=list(as_names(call.arguments["campaign"]))))
    return call.run()


def _across_campaigns(call: ConfinedCall) -> Any:
    report = call.arguments["progress"]  # its own words name each campaign in turn
    call.arguments["progress"] = lambda share, doing: report(share, "Scoring")
    table = _on_a_campaign(call)
    return table[table["campaign"].isna() | table["campaign"].isin(call.campaigns)].reset_index(drop=True)


def _listed(call: ConfinedCall) -> Any:
    datasets = call.visible("SELECT dataset_id FROM campaign_datasets WHERE campaign_id IN $campaigns")
    with call.store.read() as db:
        theirs = list(imported.load(db, datasets)) if datasets else []
    table = call.run()
    return table[~table["imported"] | table["metric"].isin(theirs)].reset_index(drop=True)


LIST_VIEWERS = viewers(_listed)
FILTER_VIEWERS = viewers(_filters, "dataset")
DATASET_VIEWERS = viewers(_on_a_dataset, "dataset", "where", "campaign", "reference_models")
COMPARISON_VIEWERS = viewers(_on_a_campaign, "campaign", "reference_models")
SIDE_BY_SIDE_VIEWERS = viewers(_across_campaigns, "campaign", "reference_models", "progress")
