"""What is resampled: documents where there are enough, since the segments of one document are alike."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalcore.stats.sums import Integers, combine

FEWEST_DOCUMENTS = 10


def by_document(resample: str, documents: ArrayLike) -> NDArray[np.bool_]:
    """`resample` is a campaign's setting, and `documents` counts those in view."""
    return np.asarray(
        np.where(resample == "auto", np.greater_equal(documents, FEWEST_DOCUMENTS), resample == "document")
    )


def resampled(resample: str, segment: Integers, document: Integers) -> Integers:
    """Each row's unit, from 0. A segment whose document is negative has none, and is a unit of its own."""
    named = document >= 0
    whole = by_document(resample, len(np.unique(document[named]))) & named
    return combine(np.where(whole, 2 * document + 1, 2 * segment))
