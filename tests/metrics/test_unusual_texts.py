"""Texts that are not what sacreBLEU expects: decomposed accents, missing references and tokenised outputs."""

import unicodedata

import pandas as pd
import pytest

from evalcore.protocols.pe.hter import count_edits

SENTENCES = [f"Über {n} schöne Bäume wächst müdes Grün, và người Việt đến." for n in range(12)]
DECOMPOSED = [unicodedata.normalize("NFD", sentence) for sentence in SENTENCES]


def scored(project, outputs, references=SENTENCES, name="d"):
    table = pd.DataFrame(
        {"segment": range(12), "source": "x", "reference": references, "model": "m", "output": outputs}
    )
    project.import_frame(table, name, "en-de")
    return project.metric_scores(name, ["bleu"])


def test_the_form_of_an_accent_changes_no_score(project):
    changed = [
        [text.replace(" und", "").replace("schöne", "alte").replace("scho\u0308ne", "alte") for text in form]
        for form in (SENTENCES, DECOMPOSED)
    ]
    composed, decomposed = (scored(project, texts, name=str(n)).iloc[0] for n, texts in enumerate(changed))
    assert decomposed["score"] == composed["score"] < 100
    assert decomposed["signature"] == composed["signature"] + "|unicode:nfc"
    assert scored(project, SENTENCES, DECOMPOSED)["score"][0] == pytest.approx(100)
    assert count_edits(SENTENCES[0], DECOMPOSED[0])[0] == 0


def test_half_composed_letters_are_composed_where_they_make_the_reference(project):
    assert scored(project, [text.replace("ế", "ê\u0301") for text in SENTENCES])["score"][0] == pytest.approx(100)


def test_blank_references_show_in_the_signature(project):
    assert scored(project, SENTENCES, [" ", "", *SENTENCES[2:]])["signature"][0].endswith("|without-ref:2")


def test_tokenised_output_is_warned_of_beside_its_score(project):
    found = scored(project, [text[:-1] + " ." for text in SENTENCES])
    assert found["note"][0] == "looks tokenised"
    assert "Detokenise" in found.attrs["notes"][0]
