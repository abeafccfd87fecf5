"""A methods paragraph, from a campaign's settings and from what was really judged."""

from collections.abc import Iterator
from importlib.metadata import version

from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.dossier.blocks import Block, Text
from evalcore.errors import listing
from evalcore.protocols.base import Measure
from evalcore.protocols.settings import Settings
from evalcore.reports.contest import deciding
from evalcore.reports.scope import Scope
from evalcore.stats.bootstrap import FEWEST_UNITS
from evalcore.stats.sums import RESAMPLES, SEED
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def section(store: Store, scope: Scope, measure: Measure) -> Iterator[Block]:
    with store.read() as db:
        for campaign in scope.campaigns:
            yield Text(" ".join(filter(None, _design(db, campaign))))
    yield Text(" ".join(_statistics(scope, deciding(scope, measure))))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _design(db: Session, campaign: Campaign) -> Iterator[str]:
    [(judgments, evaluators, models, segments, datasets, simulated, labelled, left_out)] = db.rows(
        """SELECT count(*) FILTER (counted), count(DISTINCT evaluator_id) FILTER (counted),
                  count(DISTINCT model) FILTER (counted), count(DISTINCT segment_id) FILTER (counted),
                  list(DISTINCT dataset || ' (' || language || ')') FILTER (counted),
                  count(*) FILTER (counted AND origin = 'simulated'),
                  count(*) FILTER (counted AND origin = 'model-labelled'), count(*) FILTER (excluded)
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


def _statistics(scope: Scope, measure: Measure) -> Iterator[str]:
    settings = scope.protocol.settings
    yield f"Models were ranked by “{measure.label}”. {measure.explanation}"
    if measure.standardised:
        controls = "included in" if settings.standardise_controls else "left out of"
        yield f"Ratings were standardised for each evaluator and language, with any control items {controls} that step."
    if measure.average_evaluators:
        yield "The judgments of an output were averaged before outputs were pooled."
    yield (
        f"Intervals are 95% bias-corrected and accelerated (BCa) bootstrap intervals from {RESAMPLES:,} resamples of "
        f"{settings.resample}s within datasets (seed {SEED}). They hold for these evaluators, and need "
        f"{FEWEST_UNITS} {settings.resample}s."
    )
    if settings.ranking_test == "wmt":
        yield (
            "As at WMT, models were compared by a one-sided Wilcoxon rank-sum test on segment means (p < 0.05), and a "
            "group ends after a model that wins as many comparisons as there are models below it."
        )
    else:
        yield (
            "Two models were compared on their common segments by a two-sided paired permutation test, and a group "
            "ends where every model above beats every model below at p < 0.05, unadjusted for multiple comparisons. "
            "Where two models had different mixes of evaluators, a win also had to hold with harshness taken out."
        )
    yield f"The figures were computed with Evalcore {version('evalcore')}."
