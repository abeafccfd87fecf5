"""This package's part of `Project`."""

from evalcore.campaigns import crowd
from evalcore.campaigns.changes import adjusting, growing, staffing
from evalcore.campaigns.design import planning, rehearsing
from evalcore.campaigns.monitoring import levels, listing, progress
from evalcore.campaigns.review import edit_review, excluding, reviewing
from evalcore.campaigns.review.quality import agreement, evaluators, qualification
from evalcore.campaigns.session import submitting, work
from evalcore.store.operation import Operations, action, confidential, operation


class CampaignOperations(Operations):
    plan_campaign = confidential(planning.plan_campaign)
    create_campaign = action(planning.create_campaign)
    campaigns = operation(listing.campaigns)
    protocol = operation(listing.protocol)
    example = operation(listing.example)
    level_needs = operation(planning.level_needs)
    dataset_example = operation(planning.dataset_example)
    campaign_datasets = operation(listing.campaign_datasets)
    unjudged_models = operation(listing.unjudged_models)
    settings_toml = confidential(listing.settings_toml)
    links = confidential(listing.evaluator_links)
    preview_link = action(rehearsing.preview_link)
    key_link = action(rehearsing.key_link)

    set_state = action(adjusting.set_state)
    update_settings = action(adjusting.update_settings)
    add_evaluators = action(staffing.add_evaluators)
    admit = action(staffing.admit)
    reassign = action(staffing.reassign)
    deal_missing = action(staffing.deal_missing)
    add_segments = action(growing.add_segments)
    add_models = action(growing.add_models)

    join = operation(crowd.join)
    next_tasks = operation(work.next_tasks)
    earlier_tasks = operation(work.earlier_tasks)
    submit = operation(submitting.submit)

    timesheet = operation(progress.timesheet)
    progress = operation(progress.progress)
    levels = operation(levels.levels)

    evaluator_quality = operation(evaluators.evaluator_quality)
    flagged_evaluators = operation(evaluators.flagged_evaluators)
    calibration = operation(evaluators.calibration)
    agreement = operation(agreement.agreement)
    candidates = operation(qualification.candidates)
    candidate_errors = confidential(qualification.candidate_errors)

    disagreements = operation(reviewing.disagreements)
    keep_item = action(reviewing.keep_item)
    gap_answers = operation(reviewing.gap_answers)
    decide_gap_answers = action(reviewing.decide_gap_answers)
    comments = operation(reviewing.comments)
    review_post_edits = action(edit_review.review_post_edits)
    exclude = action(excluding.exclude)
    replace_segment = action(excluding.replace_segment)
    lift_exclusion = action(excluding.lift_exclusion)
    exclusions = operation(excluding.exclusions)
