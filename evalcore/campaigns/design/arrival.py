"""The order in which an adaptive round's segments arrive."""

import numpy as np

from evalcore.campaigns.design.samples import seeded
from evalcore.protocols.base import Segment
from evalcore.protocols.settings import Settings
from evalcore.stats.replay import arrival_order


def in_arrival_order(settings: Settings, segments: list[Segment]) -> list[Segment]:
    """The round may end at any point, so every start of the order is a fair sample of all its datasets."""
    rng = np.random.default_rng(seeded(settings, "arrival").getrandbits(64))
    codes: dict[object, int] = {}
    whole = settings.context  # a document then goes to one person in one piece
    keys = [(one.dataset_id, one.document or (one.id if whole else None)) for one in segments]
    document = np.array([codes.setdefault(key, len(codes)) for key in keys], np.int64)
    order = np.argsort(rng.random(len(codes))[document], kind="stable") if whole else arrival_order(document, rng)
    return [segments[index] for index in order]
