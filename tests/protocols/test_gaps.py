from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.errors import InvalidInput
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item
from evalcore.protocols.gf import gaps
from evalcore.protocols.gf.protocol import GfAnswer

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


def gap(key):
    return Item("de-en", setup={"pieces": ["It is ", "."], "keys": [key]})


def test_a_gap_takes_one_word_unless_its_key_has_more():
    protocol = from_preset("gf")
    for key, typed in [("bridge", " well-known "), ("bridge", "bridge \u200b"), ("New York", "Los Angeles")]:
        assert protocol.check([gap(key)], [GfAnswer(gaps=[typed])]) == [GfAnswer(gaps=[typed])]
    refused = [
        ("bridge", "old\u3000bridge", "only one word"),
        ("New York", "a b c", "at most 2"),
        ("a", "\u200b", "Fill"),
    ]
    for key, typed, reason in refused:
        with pytest.raises(InvalidInput, match=reason):
            protocol.check([gap(key)], [GfAnswer(gaps=[typed])])
    assert protocol.show([gap("New York")])["sentence"]["most_words"] == [2]


@pytest.mark.parametrize(
    ("key", "typed", "right"),
    [("جسر\u200f", "جسر", True), ("Brü\u00adcke", "\u200ebrücke", True), ("10\u202f000", "10 000", True),
     ("می\u200cرود", "میرود", False)],
)  # fmt: skip
def test_marks_that_nobody_can_see_do_not_make_an_answer_wrong(key, typed, right):
    assert [part.numerator for part in from_preset("gf").score(gap(key), GfAnswer(gaps=[typed]))] == [right, right]
