from random import Random

import pytest
from sacrebleu.metrics.lib_ter import translation_edit_rate

from evalcore.stats.ter import edits


def edited(rng, words, vocabulary, longest):
    """Runs of words replaced, dropped, added and moved."""
    words = list(words)
    for _ in range(rng.randrange(6)):
        start, size = rng.randrange(len(words) + 1), rng.randint(1, longest)
        run = words[start : start + size]
        words[start : start + size] = rng.choices(vocabulary, k=rng.choice([0, 0, size, 2 * size]))
        if rng.random() < 0.5:
            place = rng.randrange(len(words) + 1)
            words[place:place] = run
    return words


@pytest.mark.parametrize(
    ("cases", "most_words", "distinct", "longest_edit"),
    [(300, 8, 3, 3), (100, 25, 20, 4), (6, 30, 2, 8), (6, 70, 400, 35)],
    ids=["ties", "sentences", "too many shifts to try", "paths that leave the band"],
)
def test_the_count_is_sacrebleus(cases, most_words, distinct, longest_edit):
    rng, vocabulary = Random(cases), [f"w{number}" for number in range(distinct)]
    for _ in range(cases):
        reference = rng.choices(vocabulary, k=rng.randint(0, most_words))
        hypothesis = edited(rng, reference, vocabulary, longest_edit)
        assert edits(hypothesis, reference) == translation_edit_rate(hypothesis, reference)[0], (hypothesis, reference)
