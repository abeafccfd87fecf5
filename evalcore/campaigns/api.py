"""This package's part of `Project`."""

from evalcore.campaigns import visibility
from evalcore.campaigns.changes import history, models, preview, segments, settings, team
from evalcore.campaigns.design import next_round, plans, rehearsal
from evalcore.campaigns.monitoring import catalogue, deadlines, headcount, levels, overview, progress, shortfall
from evalcore.campaigns.monitoring.spending import spending
from evalcore.campaigns.review import edit_review, exclusions, queues
from evalcore.campaigns.review.adjudication import cases, corrections, queue
from evalcore.campaigns.review.quality import agreement, evaluators, qualification, summary
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, MANAGERS, THE_EVALUATOR, viewers_by_row


class CampaignOperations(Operations):
    plan_campaign = operation(plans.plan_campaign, MANAGERS)
    create_campaign = action(plans.create_campaign, MANAGERS)
    next_round_choices = operation(next_round.next_round_choices, MANAGERS)
    plan_next_round = operation(next_round.plan_next_round, MANAGERS)
    create_next_round = action(next_round.create_next_round, MANAGERS)
    campaigns = operation(catalogue.campaigns, viewers_by_row("campaign"))
    protocol = operation(visibility.protocol, CAMPAIGN_VIEWERS)
    example = operation(catalogue.example, CAMPAIGN_VIEWERS)
    level_needs = operation(plans.level_needs, MANAGERS)
    dataset_example = operation(plans.dataset_example, MANAGERS)
    campaign_datasets = operation(catalogue.campaign_datasets, CAMPAIGN_VIEWERS)
    unjudged_models = operation(catalogue.unjudged_models, MANAGERS)
    judged_models = operation(catalogue.judged_models, CAMPAIGN_VIEWERS)
    settings_toml = operation(catalogue.settings_toml, MANAGERS)
    preview_link = action(rehearsal.preview_link, MANAGERS)
    key_link = action(rehearsal.key_link, MANAGERS)

    set_state = action(settings.set_state, MANAGERS)
    update_settings = action(settings.update_settings, MANAGERS)
    add_evaluators = action(team.add_evaluators, MANAGERS)
    admit = action(team.admit, MANAGERS)
    reassign = action(team.reassign, MANAGERS)
    deal_missing = action(team.deal_missing, MANAGERS)
    add_segments = action(segments.add_segments, MANAGERS)
    add_models = action(models.add_models, MANAGERS)
    remove_models = action(models.remove_models, MANAGERS)
    turn_down = action(team.turn_down, MANAGERS)
    return_evaluator = action(team.return_evaluator, MANAGERS)
    preview_change = operation(preview.preview_change, MANAGERS)
    changes = operation(history.changes, MANAGERS)
    undo_change = action(history.undo_change, MANAGERS)

    set_deadline = action(deadlines.set_deadline, MANAGERS)
    overview = operation(overview.overview, CAMPAIGN_VIEWERS)
    evaluator_attributes = operation(headcount.evaluator_attributes, CAMPAIGN_VIEWERS)
    set_evaluator_attribute = action(headcount.set_evaluator_attribute, MANAGERS)
    headcount = operation(headcount.headcount, CAMPAIGN_VIEWERS)
    progress = operation(progress.progress, CAMPAIGN_VIEWERS)
    spending = operation(spending, CAMPAIGN_VIEWERS)
    shortfall = operation(shortfall.work_without_people, CAMPAIGN_VIEWERS)
    levels = operation(levels.levels, viewers_by_row("campaign"))

    evaluator_quality = operation(evaluators.evaluator_quality, CAMPAIGN_VIEWERS)
    flagged_evaluators = operation(evaluators.flagged_evaluators, CAMPAIGN_VIEWERS)
    calibration = operation(evaluators.calibration, CAMPAIGN_VIEWERS)
    quality_summary = operation(summary.quality_summary, CAMPAIGN_VIEWERS)
    agreement = operation(agreement.agreement, CAMPAIGN_VIEWERS)
    candidates = operation(qualification.candidates, CAMPAIGN_VIEWERS)
    key_progress = operation(rehearsal.key_progress, MANAGERS)
    candidate_errors = operation(qualification.candidate_errors, MANAGERS)

    disagreements = operation(queues.disagreements, CAMPAIGN_VIEWERS)
    adjudication_queue = operation(queue.adjudication_queue, CAMPAIGN_VIEWERS)
    adjudication_case = operation(cases.adjudication_case, CAMPAIGN_VIEWERS)
    adjudicate = action(cases.adjudicate, MANAGERS)
    undo_adjudication = action(cases.undo_adjudication, MANAGERS)
    adjudications = operation(queue.adjudications, CAMPAIGN_VIEWERS)
    corrections = operation(corrections.corrections, THE_EVALUATOR)
    keep_item = action(queues.keep_item, MANAGERS)
    gap_answers = operation(queues.gap_answers, CAMPAIGN_VIEWERS)
    decide_gap_answers = action(queues.decide_gap_answers, MANAGERS)
    comments = operation(queues.comments, CAMPAIGN_VIEWERS)
    review_post_edits = action(edit_review.review_post_edits, MANAGERS)
    exclude = action(exclusions.exclude, MANAGERS)
    replace_segment = action(segments.replace_segment, MANAGERS)
    lift_exclusion = action(exclusions.lift_exclusion, MANAGERS)
    exclusions = operation(exclusions.exclusions, CAMPAIGN_VIEWERS)
