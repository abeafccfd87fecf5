"""What a table's columns are taken for."""

import json
from datetime import datetime
from random import Random

import pandas as pd
import pytest

from evalcore.errors import InvalidInput
from evalcore.formats import file_kinds, language_names, table_writers
from evalcore.formats.dates import Dates
from evalcore.formats.source import Upload
from tests.formats.test_tables import bundle


def invented(rng, count):
    return ["".join(rng.choices("abdefgiklmnoprstu", k=rng.randint(3, 8))) for _ in range(count)]


def texts(rows=30):
    """Sources of many lengths, their references, and outputs that share most of a reference's words."""
    rng = Random(0)
    sizes = [rng.randint(6, 30) for _ in range(rows)]
    references = [invented(rng, size) for size in sizes]
    table = {"source": [invented(rng, size) for size in sizes], "reference": references}
    table["Falcon"] = [[word if rng.random() < 0.6 else word[::-1] for word in words] for words in references]
    table["unrelated"] = [invented(rng, rng.randint(6, 30)) for _ in sizes]
    return pd.DataFrame(table).map(" ".join)


def roles(table, **reading):
    return bundle(table_writers.write(table, "csv"), **reading).roles


@pytest.mark.parametrize(
    ("name", "make", "role"),
    [
        ("Heron", lambda t: t["Falcon"][::-1].to_numpy(), "ignore"),
        ("Heron", lambda t: t["unrelated"], "ignore"),
        ("Heron", lambda t: "Find the faults in this text: " + t["source"], "ignore"),
        ("Heron", lambda t: t["reference"].str.upper(), "output"),
        ("GPT-4, second prompt", lambda t: t["unrelated"], "ignore"),
        ("GPT-4 prompt 2 output", lambda t: t["Falcon"], "output"),
        ("ratings", lambda t: [f"[{n}, 61.5]" for n in t.index], "ignore"),
        ("prediction", lambda t: t.index / 7, "ignore"),
        ("Comments", lambda t: t["unrelated"], "ignore"),
        ("_channel", lambda t: ["panel"] * len(t), "attribute"),
        ("Client", lambda t: [f"Client {n % 3}" for n in t.index], "attribute"),
        ("Contact", lambda t: ["ann@example.org"] * len(t), "ignore"),
        ("length", lambda t: t["source"].str.len(), "attribute"),
        ("CreationTime", lambda t: [f"Tue Mar 03 10:00:{n:02} PST 2020" for n in t.index], "ignore"),
    ],
)
def test_a_column_is_a_model_only_on_evidence_and_is_otherwise_kept_or_listed(name, make, role):
    table = texts()
    found = bundle(table_writers.write(table.assign(**{name: make(table)}).drop(columns="unrelated"), "csv"))
    assert (found.roles["Falcon"], found.roles[name]) == ("output", role)
    assert (f"Columns left out: {name}." in found.notes) == (role == "ignore")


@pytest.mark.parametrize(("name", "like"), [("Post-edit", "Falcon"), ("Notes", "Falcon"), ("Heron", "source")])
def test_two_plausible_readings_are_asked_about(name, like):
    table = texts().drop(columns="unrelated")
    table[name] = table[like]
    with pytest.raises(InvalidInput, match=f"'{name}' may or may not hold a model's outputs"):
        roles(table)
    assert roles(table, columns={name: "output"})[name] == "output"


def test_without_a_reference_lengths_tell_outputs_from_other_text():
    assert roles(texts().drop(columns="reference")) == {"source": "source", "Falcon": "output", "unrelated": "ignore"}


@pytest.mark.parametrize(
    ("header", "given", "expected", "language"),
    [
        ("Source (EN),Reference (DE),Falcon", None, "source reference output", "en-de"),
        ("en-US,de-CH,Falcon", None, "source reference output", "en_US-de_CH"),
        ("de-CH,en-US,Falcon", "en-de", "reference source output", "en-de"),
        ("src_fa,ref_en,ref2", None, "source reference reference", "fa-en"),
        ("sentence_eng_Latn,sentence_run_Latn,Falcon", "en-rn", "source reference output", "en-rn"),
        ("English,Farsi,Kirundi", "rn-en", "reference ignore source", "rn-en"),
        ("Source (English),Target (Mandarin)", None, "source output", "en-zh"),
        ("source,MS,GT", None, "source output output", "und"),
        ("Source,Target,Falcon", None, "source reference output", "und"),
    ],
)
def test_headings_with_languages(header, given, expected, language):
    found = bundle(f"{header}\n{','.join(['Some text'] * len(expected.split()))}\n", language=given)
    assert (list(found.roles.values()), found.parts()[0].language) == (expected.split(), language)


def test_a_row_of_totals_is_no_segment_and_spellings_of_one_name_are_joined():
    found = bundle("id,doc,source,mt,genre\n1,Talk,a,b,News\n2,TALK,c,d,news\n3,Talk,e,f,News\nTotal,,,,\n")
    assert [(s.document, s.attributes) for s in found.segments.values()] == [("Talk", {"genre": "News"})] * 3
    assert "Rows left out, as they hold no texts (1): 5." in found.notes


def test_three_languages_need_the_pair():
    with pytest.raises(InvalidInput, match="several languages: English, Farsi, Kirundi"):
        bundle("English,Farsi,Kirundi\na,b,c\n")


def test_a_lone_target_is_the_reference_where_something_else_is_judged():
    assert bundle("source,target\na,b\n", has_model_files=True).roles["target"] == "reference"
    assert bundle("mr,target\nname[A],b\n").roles["target"] == "reference"
    assert bundle(json.dumps({"input": "a", "target": "b", "references": ["c", "b"]})).roles["target"] == "reference"


def test_a_source_that_names_the_website_is_an_attribute():
    table = texts().rename(columns={"source": "text"}).assign(source="wikinews").drop(columns="unrelated")
    assert [roles(table, language="en-de")[name] for name in ("text", "source")] == ["source", "attribute"]


@pytest.mark.parametrize(
    ("typed", "code"),
    [("Farsi to English", "fa-en"), ("Mandarin-Kirundi", "zh-rn"), ("English/Portuguese (Brazil)", "en-pt_BR")],
)
def test_everyday_names_of_languages(typed, code):
    assert language_names.normalise(typed) == code


@pytest.mark.parametrize(
    "column",
    [
        ["2026/03/04"], ["4 March 2026"], ["Mar 4, 2026"], ["04.03.2026"], ["04/03/2026", "25/03/2026"],
        ["3/4/26 0:00", "3/25/26 9:30"], ["Tue Mar 03 16:00:00 PST 2026"], ["1772582400"], ["1772582400000"],
        ["46085"],
    ],
)  # fmt: skip
def test_a_date_that_can_mean_one_day(column):
    assert Dates(column).read(column[0]) == datetime(2026, 3, 4)


@pytest.mark.parametrize("cell", ["03/04/2026", "March 2026", "14:30", "12", "4 March 2026 10:00 IST", "9" * 40])
def test_a_date_that_cannot_is_refused(cell):
    with pytest.raises(InvalidInput, match="2024-01-31"):
        Dates([cell]).read(cell)


LINES, OUTPUTS = "One line\nAnother\n", "mr,output\nname[A],A is here and it is much the longest file of all.\n"


@pytest.mark.parametrize(
    "files",
    [
        {"en-de.src.txt": "source", "en-de.refA.txt": "reference", "ours.txt": "model", "x.hyp.refine.de": "model"},
        {"test.src": "source", "test.mt": "model", "test.pe": None, "test.hter": "ignore"},
        {"test.en": None, "test.de": None},
        {"tgen.csv": "model", "inputs.csv": "file"},
        {"tgen.csv": "file", "slug.csv": "model"},
    ],
)
def test_several_files_are_told_apart_by_name_and_content(files):
    content = {"test.hter": "0.5\n0.1\n", "inputs.csv": "mr,ref\nname[A],A\n", "tgen.csv": OUTPUTS, "slug.csv": OUTPUTS}
    uploads = [Upload(name, content.get(name, LINES).encode()) for name in files]
    assert file_kinds.of_texts(uploads) == list(files.values())
