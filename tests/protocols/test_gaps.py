from itertools import pairwise
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from evalcore.protocols.gf import gaps

WORDS = ["the", "of", "We’re", "world", "million", "research", ",", "😀", "river"]


@given(words=st.lists(st.sampled_from(WORDS), max_size=60), seed=st.integers(0, 999))
def test_gaps_fall_on_a_fifth_of_the_content_words_and_never_side_by_side(words, seed):
    sentence = " ".join(["Bridges", *words])
    content = gaps.content_words(sentence, gaps.function_words("en"))
    assert len(content) == 1 + sum(word in ("world", "million", "research", "river") for word in words)
    chosen = gaps.choose(content, 0.2, Random(seed))
    assert len(chosen) == max(1, round(len(content) / 5))
    assert all(content.index(later) - content.index(earlier) > 1 for earlier, later in pairwise(chosen))
    cut = gaps.cut(sentence, chosen)
    assert "".join(piece + key for piece, key in zip(cut["pieces"], [*cut["keys"], ""], strict=True)) == sentence
