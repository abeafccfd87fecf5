"""The margin where nobody has chosen one: what a serious fault in one segment of twenty would cost."""

import numpy as np

from evalcore.reports.sample import Sample

SEGMENTS_PER_FAULT = 20


def default_margin(sample: Sample) -> float:
    """From the measure's scale where it has one, so that it is known in advance and stays put from round to round."""
    measure, protocol = sample.measure, sample.scope.protocol
    if measure.standardised:
        return 0.1
    if measure.bounds:
        return 2 * measure.point
    if measure.has_errors and abs(measure.scale) > 1:  # a penalty point in a hundred words, however they are counted
        return abs(measure.scale) / 100
    if measure.scale == 100:  # a percentage of successes, or edits per hundred words
        return 5 if measure.higher_is_better else 2
    if measure.has_errors:
        weights = {name.lower(): weight for name, weight in protocol.weights().items()}
        if serious := weights.get("major") or max(weights.values(), default=0):
            return serious / SEGMENTS_PER_FAULT
    scores = (sample.judgments["numerator"] / sample.judgments["denominator"]).replace([np.inf, -np.inf], np.nan)
    return float(f"{np.nan_to_num(scores.std()) / 10:.1g}")


def margin_of(sample: Sample, asked: float | None = None) -> float:
    """The one asked for; else the campaign's, which is in the units of its first measure; else the default."""
    protocol = sample.scope.protocol
    if asked is None and sample.measure.name == protocol.measures()[0].name:
        asked = protocol.settings.margin
    return default_margin(sample) if asked is None else asked


def serious_fault(sample: Sample) -> float:
    """What one takes off a segment's score. Unknown for a measure with no scale whose judgments never vary."""
    return SEGMENTS_PER_FAULT * default_margin(sample) or np.nan
