"""This package's part of `Project`."""

from evalcore.campaigns import crowd
from evalcore.campaigns.changes import adjusting, growing, staffing
from evalcore.campaigns.design import planning, rehearsing
from evalcore.campaigns.monitoring import levels, listing, progress
from evalcore.campaigns.review import edit_review, excluding, reviewing
from evalcore.campaigns.review.quality import agreement, evaluators, qualification
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, MANAGERS, OWNER, viewers_by_row


class CampaignOperations(Operations):
    plan_campaign = operation(planning.plan_campaign, MANAGERS)
    create_campaign = action(planning.create_campaign, MANAGERS)
    campaigns = operation(listing.campaigns, viewers_by_row("campaign"))
    protocol = operation(listing.protocol, CAMPAIGN_VIEWERS)
    example = operation(listing.example, CAMPAIGN_VIEWERS)
    level_needs = operation(planning.level_needs, MANAGERS)
    dataset_example = operation(planning.dataset_example, MANAGERS)
    campaign_datasets = operation(listing.campaign_datasets, CAMPAIGN_VIEWERS)
    unjudged_models = operation(listing.unjudged_models, CAMPAIGN_VIEWERS)
    settings_toml = operation(listing.settings_toml, MANAGERS)
    links = operation(listing.evaluator_links, MANAGERS)
    preview_link = action(rehearsing.preview_link, MANAGERS)
    key_link = action(rehearsing.key_link, MANAGERS)

    set_state = action(adjusting.set_state, MANAGERS)
    update_settings = action(adjusting.update_settings, MANAGERS)
    add_evaluators = action(staffing.add_evaluators, MANAGERS)
    admit = action(staffing.admit, MANAGERS)
    reassign = action(staffing.reassign, MANAGERS)
    deal_missing = action(staffing.deal_missing, MANAGERS)
    add_segments = action(growing.add_segments, MANAGERS)
    add_models = action(growing.add_models, MANAGERS)

    join = operation(crowd.join, OWNER)

    timesheet = operation(progress.timesheet, CAMPAIGN_VIEWERS)
    progress = operation(progress.progress, CAMPAIGN_VIEWERS)
    levels = operation(levels.levels, viewers_by_row("campaign"))

    evaluator_quality = operation(evaluators.evaluator_quality, CAMPAIGN_VIEWERS)
    flagged_evaluators = operation(evaluators.flagged_evaluators, CAMPAIGN_VIEWERS)
    calibration = operation(evaluators.calibration, CAMPAIGN_VIEWERS)
    agreement = operation(agreement.agreement, CAMPAIGN_VIEWERS)
    candidates = operation(qualification.candidates, CAMPAIGN_VIEWERS)
    candidate_errors = operation(qualification.candidate_errors, MANAGERS)

    disagreements = operation(reviewing.disagreements, CAMPAIGN_VIEWERS)
    keep_item = action(reviewing.keep_item, MANAGERS)
    gap_answers = operation(reviewing.gap_answers, CAMPAIGN_VIEWERS)
    decide_gap_answers = action(reviewing.decide_gap_answers, MANAGERS)
    comments = operation(reviewing.comments, CAMPAIGN_VIEWERS)
    review_post_edits = action(edit_review.review_post_edits, MANAGERS)
    exclude = action(excluding.exclude, MANAGERS)
    replace_segment = action(excluding.replace_segment, MANAGERS)
    lift_exclusion = action(excluding.lift_exclusion, MANAGERS)
    exclusions = operation(excluding.exclusions, CAMPAIGN_VIEWERS)
