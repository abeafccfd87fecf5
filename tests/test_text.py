import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore import languages, text
from evalcore.errors import InvalidInput
from evalcore.text import as_heading


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("👩‍👩‍👧 Don't stop, 3.5 km!", ["Don't", "stop", "3.5", "km"]),
        ("यह किताब है।", ["यह", "किताब", "है"]),
        ("我们对宇宙。", ["我们", "对", "宇宙"]),
        ("فاز الفريق، أخيراً", ["فاز", "الفريق", "أخيراً"]),
    ],
)
def test_words_are_found_in_any_script_with_code_point_offsets(sentence, words):
    assert [sentence[start:end] for start, end in text.words(sentence)] == words


@given(st.text("aé किा我👩‍👧🇩🇪،. \n"))
def test_graphemes_tile_the_text_and_tokens_split_none(sentence):
    assert "".join(sentence[start:end] for start, end in text.graphemes(sentence)) == sentence
    assert all(text.is_whole(sentence, *token) for token in text.tokens(sentence))
    assert text.word_count(sentence) == text.words_touched(sentence, 0, len(sentence))


def test_a_span_may_not_split_a_grapheme_and_a_part_of_a_word_counts_whole():
    assert not text.is_whole("👩‍👧 x", 0, 1)
    assert not text.is_whole("abc", 1, 4)
    assert text.words_touched("one two three", 2, 5) == 2


def test_folding_ignores_case_edges_and_composition():
    assert text.fold(" STRASSE e\u0301 ") == text.fold("Straße É")


@pytest.mark.parametrize(
    ("typed", "code"),
    [("EN-DE", "en-de"), ("eng-deu", "en-de"), ("en → de", "en-de"), ("en_de", "en-de"), ("no", "no"),
     ("pt-BR-en", "pt_BR-en"), ("en-zh_Hant", "en-zh_Hant"), ("en-liv", "en-liv")],
)  # fmt: skip
def test_language_codes_have_one_spelling(typed, code):
    assert languages.normalise(typed) == languages.normalise(code) == code


@pytest.mark.parametrize("typed", ["", "English", "en-de-fr", "<b>"])
def test_what_is_no_language_code_is_refused(typed):
    with pytest.raises(InvalidInput, match="en-de"):
        languages.normalise(typed)


def test_direction_follows_the_script():
    assert [languages.direction(tag) for tag in ("ur", "ps", "hi", "az-Arab", "und")] == [
        "rtl",
        "rtl",
        "ltr",
        "rtl",
        "auto",
    ]


@pytest.mark.parametrize("tag", ["pbt", "azb", "acm", "acq", "ajp", "ayl", "uzs", "aii", "ur-Aran", "acm-IQ"])
def test_a_regional_language_runs_from_right_to_left_like_its_script(tag):
    assert languages.direction(tag) == "rtl"


def test_the_letters_decide_where_the_code_does_not_say_the_script():
    assert languages.direction("ku", "BBC ئەمڕۆ پردەکە داخرا") == languages.direction("und", "BBC قالت إن") == "rtl"
    assert languages.direction("ku", "Pir îro hat girtin") == languages.direction("en", "He said مرحبا twice") == "ltr"
    assert languages.direction("acm-Latn") == "ltr"


@pytest.mark.parametrize("unseen", "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad\u202b\u3164\ufe0f\x00")
def test_a_zero_width_character_is_no_word(unseen):
    sentence = f"{unseen} one {unseen} two {unseen}{unseen}"
    assert [sentence[start:end] for start, end in text.tokens(sentence)] == ["one", "two"]
    assert text.word_count(sentence) == 2
    assert text.is_blank(f" {unseen}\n")


def test_names_become_headings():
    names = ["error_type", "DataCoverage", "BLEU_score"]
    assert list(map(as_heading, names)) == ["Error type", "Data coverage", "BLEU score"]
