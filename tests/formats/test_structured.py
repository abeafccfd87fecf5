"""Data-to-text in its native forms."""

import json

import pytest

from evalcore.errors import InvalidInput
from tests.formats.test_tables import bundle

WEBNLG = """<?xml version="1.0"?><benchmark><entries><entry eid="Id7">
<originaltripleset><otriple>a | b | c</otriple></originaltripleset>
<modifiedtripleset><mtriple>Tay_Bridge | crosses | Tay</mtriple></modifiedtripleset>
<lex lang="en">It crosses the Tay.</lex><lex lang="ru">Мост через Тей.</lex></entry></entries></benchmark>"""


def only(data, **reading):
    (segment,) = bundle(data, **reading).segments.values()
    return segment


def cells(segment):
    return [[segment.source[cell["start"] : cell["end"]] for cell in row] for row in segment.layout["rows"]]


def test_e2e_gathers_the_references_of_an_input():
    mr = "name[The 🍺 Inn], area[riverside]"
    segment = only(f'mr,ref\n"{mr}",One.\n"{mr}",Two.\n"{mr}",One.\n')
    assert (segment.source, segment.references) == (mr, ["One.", "Two.", "One."])
    assert cells(segment) == [["name", "The 🍺 Inn"], ["area", "riverside"]]


def test_webnlg_takes_the_modified_triples_and_the_references_of_one_language():
    segment = only(WEBNLG, language="ru")
    assert (segment.name, segment.references) == ("7", ["Мост через Тей."])
    assert (segment.layout["kind"], cells(segment)) == ("triples", [["Tay_Bridge", "crosses", "Tay"]])
    assert [part.language for part in bundle(WEBNLG).parts()] == ["en", "ru"]


def test_xml_entities_are_refused():
    with pytest.raises(InvalidInput, match="entities"):
        bundle('<!DOCTYPE b [<!ENTITY a "aaa">]><benchmark>&a;</benchmark>')


def test_totto_keeps_merged_and_highlighted_cells_and_long_ids():
    def cell(value, **marks):
        return {"value": value, "is_header": False, "column_span": 1, "row_span": 1} | marks

    example = {
        "example_id": -8456821687280478785,
        "table_page_title": "Rivers",
        "table": [[cell("Length", is_header=True, column_span=2)], [cell("Tay"), cell("193")]],
        "highlighted_cells": [[1, 1]],
        "sentence_annotations": [{"final_sentence": "The Tay is 193 km long."}],
    }
    segment = only(json.dumps(example))
    (header,), (plain, marked) = segment.layout["rows"]
    assert (segment.name, segment.source) == ("-8456821687280478785", "Rivers\nLength\nTay | 193")
    assert (header["header"], header["colspan"], marked["highlight"], "highlight" in plain) == (True, 2, True, False)
    assert segment.layout["captions"] == [{"start": 0, "end": 6}]


def test_wikibio_joins_tokens_and_drops_empty_fields():
    segment = only("name_1:ada\tname_2:king\timage:<none>\tbirth_date_1::\n\n")
    assert cells(segment) == [["name", "ada king"], ["birth_date", ":"]]


@pytest.mark.parametrize(
    "row",
    [
        {"data": {"team": {"name": "Reds", "won": True}, "goals": [1, 2.50]}, "reference": "r"},
        {"team": {"name": "Reds", "won": True}, "goals": [1, 2.50], "reference": "r"},
    ],
)
def test_any_record_becomes_attributes(row):
    assert cells(only(json.dumps(row))) == [["team › name", "Reds"], ["team › won", "true"], ["goals", "1, 2.5"]]
