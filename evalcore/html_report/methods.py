"""A methods paragraph, from a campaign's settings and from what was really judged."""

from collections.abc import Iterator
from importlib.metadata import version

from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.campaigns.design.double_judging import applies
from evalcore.errors import listing
from evalcore.html_report.blocks import Block, Text
from evalcore.html_report.subject import Subject
from evalcore.numbers import counted
from evalcore.protocols.settings import Settings
from evalcore.reports.result import once
from evalcore.reports.tables.pairs import compared
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.sums import RESAMPLES, SEED
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def section(subject: Subject) -> Iterator[Block]:
    with subject.store.read() as db:
        for campaign in subject.scope.campaigns:
            yield Text(" ".join(filter(None, _design(db, campaign))))
    yield Text(" ".join(once(_statistics(subject))))


def _design(db: Session, campaign: Campaign) -> Iterator[str]:
    [(judgments, evaluators, models, segments, datasets, simulated, labelled, left_out, shared, carried)] = db.rows(
        """SELECT count(DISTINCT original_id) FILTER (counted AND evaluator_id IS NOT NULL),
                  count(DISTINCT evaluator_id) FILTER (counted),
                  count(DISTINCT model) FILTER (counted), count(DISTINCT segment_id) FILTER (counted),
                  list(DISTINCT dataset || ' (' || language || ')') FILTER (counted),
                  count(DISTINCT original_id) FILTER (counted AND origin = 'simulated'),
                  count(DISTINCT original_id) FILTER (counted AND origin = 'model-labelled'),
                  count(*) FILTER (excluded), bool_or(unasked IN ('shared', 'tie')),
                  count(DISTINCT original_id) FILTER (counted AND carried)
           FROM judgment_facts WHERE campaign_id = ? AND scorable""",
        campaign.id,
    )
    yield f"The protocol of “{campaign.name}” was {campaign.protocol.label}, from the preset {campaign.preset}."
    if judgments:
        yield (
            f"{counted(evaluators, 'evaluator')} gave {counted(judgments, 'judgment')} of {counted(models, 'model')} "
            f"on {counted(segments, 'segment')} of {listing(sorted(datasets), 30)}."
        )
    for number, origin in ((simulated, "simulated"), (labelled, "model-labelled")):
        if number:
            share = "all" if number == judgments else f"{number:,}"
            yield f"Of these judgments, {share} were {origin}, not made by people."
    if left_out:
        yield f"Exclusions removed a further {counted(left_out, 'judgment')}."
    if shared:
        yield "Where models gave the same text for a segment, it was judged once, and counted for each of them."
    if carried:
        yield f"{carried:,} of the judgments were carried over from an earlier round, for texts that had not changed."
    yield campaign.protocol.method()
    if not has_plan(db, campaign):
        yield "The judgments were collected elsewhere and imported, so how they were shown is not recorded here."
    else:
        yield from _procedure(campaign.protocol.settings)


def _procedure(settings: Settings) -> Iterator[str]:
    if settings.segments:
        yield f"Up to {counted(settings.segments, 'segment')} were sampled from each dataset (seed {settings.seed})."
    if settings.judgments_per_item:
        yield f"Each item was planned for {counted(settings.judgments_per_item, 'evaluator')}, who saw no model's name."
    sentences = {
        f"A random {100 * settings.double_share:g}% of segments were planned for a second evaluator.": applies(
            settings
        ),
        "All models' outputs for an input were shown together, in shuffled order.": settings.together,
        f"{counted(settings.context, 'segment')} of context could be read on each side.": settings.context,
        f"Evaluators started from the errors marked in “{settings.suggestions_from}”.": settings.suggestions_from,
        f"Candidates first sat a test of {counted(settings.qualification, 'screen')}.": settings.qualification,
        f"The work came in {settings.series} series, with breaks.": settings.series > 1,
        f"Each series opened with {counted(settings.practice, 'unscored practice screen')}.": settings.practice,
        f"Each series held {counted(len(settings.calibration), 'calibration item')}.": settings.calibration,
        f"As a check, {100 * settings.damaged_share:g}% of items were also shown damaged.": settings.damaged_share,
        f"{100 * settings.repeat_share:g}% of items were shown twice.": settings.repeat_share,
        "An input that an evaluator skipped was dropped for all models.": settings.can_abandon,
    }
    yield from (sentence for sentence, applies in sentences.items() if applies)


def _statistics(subject: Subject) -> Iterator[str]:
    comparison = compared(subject.store, subject.query)
    settings, measure = subject.scope.protocol.settings, comparison.sample.measure
    yield f"Models were ranked by “{measure.label}”. {measure.explanation}"
    if measure.standardised:
        controls = "included in" if settings.standardise_controls else "left out of"
        yield f"Ratings were standardised for each evaluator and language, with any control items {controls} that step."
    if subject.scope.adjudicated:
        yield (
            f"For {counted(subject.scope.adjudications, 'output')}, a manager accepted, rejected or changed what the "
            "evaluators gave, and that result was counted. Agreement was measured on the evaluators' own answers."
        )
    if measure.average_evaluators:
        yield "The judgments of an output were averaged before outputs were pooled."
    for part in comparison.parts:
        unit = "documents" if part.outputs.by_document else "segments"
        yield (
            f"Intervals are 95% bias-corrected and accelerated (BCa) bootstrap intervals from {RESAMPLES:,} resamples "
            f"of {unit} within datasets (seed {SEED}), and need {FEWEST_UNITS} {unit}."
        )
        if part.sampled.any():
            yield "Evaluators were taken as a second sample, by two-way clustering of intervals and tests."
        else:
            yield "The intervals and tests hold for these evaluators."
        yield f"{part.description} A significance cluster ends {part.cluster_rule}."
    if not comparison.sample.complete:
        yield "As the planned work was not complete, p-values were made valid under repeated looks (a normal mixture)."
    yield "The headline's claims hold together at the 5% level, by Holm's method or an intersection-union test."
    yield f"The figures were computed with Evalcore {version('evalcore')}."
