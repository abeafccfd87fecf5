import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from evalcore.metrics import scorers, worker

WORDS = st.sampled_from(["a", "b", "The", "the", "river", ","])
OUTPUTS = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.lists(WORDS, max_size=8).map(" ".join),
            "refs": st.lists(st.lists(WORDS, min_size=1, max_size=8).map(" ".join), min_size=1, max_size=3),
        }
    ),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("name", scorers.LABELS)
@given(outputs=OUTPUTS)
def test_the_vectorised_formulas_are_sacrebleus(name, outputs):
    scorer = scorers.scorer(name, "Latn", False)
    counts = np.array(worker.count(scorer.key, outputs), dtype=float)
    streams = [[[*output["refs"], None, None][n] for output in outputs] for n in range(3)]
    corpus = getattr(sacrebleu, f"corpus_{name}")([output["text"] for output in outputs], streams).score
    assert scorer.score(counts.sum(axis=0)) == corpus
    assert scorer.statistic(counts.sum(axis=0)[None])[0] == pytest.approx(corpus)
    sentences = [getattr(sacrebleu, f"sentence_{name}")(output["text"], output["refs"]).score for output in outputs]
    assert scorer.segment_scores(counts) == pytest.approx(sentences)
    assert np.isnan(scorer.statistic(np.zeros_like(counts))).all()


@pytest.mark.parametrize(
    ("language", "sample", "tokenizer"),
    [
        ("zh-en", "river", "13a"),
        ("en-zh", "", "zh"),
        ("en-zh_TW", "", "zh"),
        ("en-yue", "", "zh"),
        ("en-th", "", "char"),
        ("en-km", "", "char"),
        ("en-liv", "", "13a"),
        ("und", "河流经过村庄。", "zh"),
        ("und", "The word 河 means river.", "13a"),
    ],
)
def test_the_tokenizer_suits_the_language(language, sample, tokenizer):
    assert f"tok:{tokenizer}|" in scorers.scorer("bleu", scorers.script_of(language, [sample]), False).signature({1})


@pytest.mark.parametrize("language", ["ja", "ko"])
def test_japanese_and_korean_use_mecab_where_it_is_installed(language, monkeypatch):
    for installed, tokenizer in ((True, f"{language}-mecab"), (None, "char")):
        monkeypatch.setattr(scorers, "find_spec", lambda name, installed=installed: installed)
        assert scorers.scorer("bleu", scorers.script_of(f"en-{language}", []), False).options["tokenize"] == tokenizer
