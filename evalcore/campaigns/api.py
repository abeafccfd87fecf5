"""This package's part of `Project`."""

from evalcore.campaigns import listing, planning, submitting, work
from evalcore.store.operation import Operations, action, operation


class CampaignOperations(Operations):
    plan_campaign = operation(planning.plan_campaign)
    create_campaign = action(planning.create_campaign)
    campaigns = operation(listing.campaigns)
    protocol = operation(listing.protocol)
    settings_toml = operation(listing.settings_toml)
    links = operation(listing.evaluator_links)

    next_tasks = operation(work.next_tasks)
    earlier_tasks = operation(work.earlier_tasks)
    submit = operation(submitting.submit)
