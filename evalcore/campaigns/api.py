"""This package's part of `Project`."""

from evalcore.campaigns import visibility
from evalcore.campaigns.changes import settings, staffing, texts
from evalcore.campaigns.design import plans, rehearsal
from evalcore.campaigns.monitoring import catalogue, levels, progress
from evalcore.campaigns.review import edit_review, exclusions, queues
from evalcore.campaigns.review.quality import agreement, evaluators, qualification
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, MANAGERS, viewers_by_row


class CampaignOperations(Operations):
    plan_campaign = operation(plans.plan_campaign, MANAGERS)
    create_campaign = action(plans.create_campaign, MANAGERS)
    campaigns = operation(catalogue.campaigns, viewers_by_row("campaign"))
    protocol = operation(visibility.protocol, CAMPAIGN_VIEWERS)
    example = operation(catalogue.example, CAMPAIGN_VIEWERS)
    level_needs = operation(plans.level_needs, MANAGERS)
    dataset_example = operation(plans.dataset_example, MANAGERS)
    campaign_datasets = operation(catalogue.campaign_datasets, CAMPAIGN_VIEWERS)
    unjudged_models = operation(catalogue.unjudged_models, CAMPAIGN_VIEWERS)
    settings_toml = operation(catalogue.settings_toml, MANAGERS)
    preview_link = action(rehearsal.preview_link, MANAGERS)
    key_link = action(rehearsal.key_link, MANAGERS)

    set_state = action(settings.set_state, MANAGERS)
    update_settings = action(settings.update_settings, MANAGERS)
    add_evaluators = action(staffing.add_evaluators, MANAGERS)
    admit = action(staffing.admit, MANAGERS)
    reassign = action(staffing.reassign, MANAGERS)
    deal_missing = action(staffing.deal_missing, MANAGERS)
    add_segments = action(texts.add_segments, MANAGERS)
    add_models = action(texts.add_models, MANAGERS)

    progress = operation(progress.progress, CAMPAIGN_VIEWERS)
    levels = operation(levels.levels, viewers_by_row("campaign"))

    evaluator_quality = operation(evaluators.evaluator_quality, CAMPAIGN_VIEWERS)
    flagged_evaluators = operation(evaluators.flagged_evaluators, CAMPAIGN_VIEWERS)
    calibration = operation(evaluators.calibration, CAMPAIGN_VIEWERS)
    agreement = operation(agreement.agreement, CAMPAIGN_VIEWERS)
    candidates = operation(qualification.candidates, CAMPAIGN_VIEWERS)
    candidate_errors = operation(qualification.candidate_errors, MANAGERS)

    disagreements = operation(queues.disagreements, CAMPAIGN_VIEWERS)
    keep_item = action(queues.keep_item, MANAGERS)
    gap_answers = operation(queues.gap_answers, CAMPAIGN_VIEWERS)
    decide_gap_answers = action(queues.decide_gap_answers, MANAGERS)
    comments = operation(queues.comments, CAMPAIGN_VIEWERS)
    review_post_edits = action(edit_review.review_post_edits, MANAGERS)
    exclude = action(exclusions.exclude, MANAGERS)
    replace_segment = action(exclusions.replace_segment, MANAGERS)
    lift_exclusion = action(exclusions.lift_exclusion, MANAGERS)
    exclusions = operation(exclusions.exclusions, CAMPAIGN_VIEWERS)
