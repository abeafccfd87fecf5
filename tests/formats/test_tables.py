"""Tables as people save them."""

import codecs
import csv
import gzip
import io
import json
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from evalcore.errors import InvalidInput
from evalcore.formats import limits, readers, table_writers
from evalcore.formats.source import Reading, Source, Upload

CLEAN = "segment,source,model,output\n1,Grüße,a,Hello\n2,Tschüs,a,Bye\n"
EXPECTED = [("1", "Grüße", [], {"a": "Hello"}), ("2", "Tschüs", [], {"a": "Bye"})]


def bundle(data, name="file", **reading):
    file = Source(Upload(name, data.encode() if isinstance(data, str) else data), Reading(**reading))
    with file.blamed():
        return readers.read_dataset(file)


def read(data, **reading):
    return [(s.name, s.source, s.references, s.outputs) for s in bundle(data, **reading).segments.values()]


def workbook(sheets, merge=None):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if merge:
            sheet.merge_range(*merge)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("segment,source,model,output", "Seg ID,SRC,System,Hyp"),
        CLEAN.replace("1,", "1.0,").replace("2,", "2.0,"),
        CLEAN.replace("Tschüs,a", "Tschüs, A"),
        CLEAN.replace("\n2", "\nsegment,source,model,output\n\n2"),
        "Round one\nExported,today\n\n" + CLEAN + "\nChecked by Ann\n",
        CLEAN.replace("\n1", "\n-,,,\n1"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}```\n",
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        workbook({"About": [["Notes"]], "Data": [[], *(["", *line.split(",")] for line in CLEAN.splitlines())]}),
        json.dumps({"data": list(csv.DictReader(io.StringIO(CLEAN)))}),
        pd.read_csv(io.StringIO(CLEAN)).to_json(orient="records", lines=True),
        pd.read_csv(io.StringIO(CLEAN)).to_parquet(),
        pd.read_csv(io.StringIO(CLEAN)).to_json(),
        json.dumps(pd.read_csv(io.StringIO(CLEAN)).to_dict("list")),
    ],
    ids=range(25),
)
def test_every_way_of_saving_gives_the_same(data):
    assert read(data) == EXPECTED


@pytest.mark.parametrize("separator", [",", "\t"])
def test_text_is_kept_exactly(separator):
    texts = ["None", "NA", "no", "1.10", "007", '"Hello', 'so she said"', " =1+1 ", "a\u2028b\x0cc"]
    lines = [f"id{separator}src{separator}mt", *(separator.join([t + "#", "x", t]) for t in texts if '"' not in t[:1])]
    lines.insert(3, separator.join(["q", "x", '"Hello']))
    assert sorted(outputs["mt"] for *_, outputs in read("\n".join(lines))) == sorted(texts)


def test_json_numbers_keep_their_spelling():
    assert read('{"id": 1.10, "src": "a", "mt": 1e3}') == [("1.10", "a", [], {"mt": "1e3"})]


@pytest.mark.parametrize(
    ("body", "outputs"),
    [
        ('a\t"Stop."\nb\tGo\n', ['"Stop."', "Go"]),
        ('a\t"Stop," he said\nb\tGo\n', ['"Stop," he said', "Go"]),
        ('a\t"Stop\nb\tGo"\n', ['"Stop', 'Go"']),
        ('a\t"He said ""stop"""\nb\tGo\n', ['He said "stop"', "Go"]),
        ('a\t"Stop"\nb\t"Go"\n', ["Stop", "Go"]),
        ('a\t"Stop\nnow"\nb\tGo\n', ["Stop\nnow", "Go"]),
    ],
)
def test_a_tsv_is_only_unquoted_on_evidence(body, outputs):
    assert [found["mt"] for *_, found in read("src\tmt\n" + body)] == outputs


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=12), min_size=1, max_size=4))
def test_whatever_a_csv_writer_wrote_is_read_back(texts):
    csv.writer(file := io.StringIO()).writerows([["id", "src", "mt"], *([n, "x", t] for n, t in enumerate(texts))])
    assert [found["mt"] for *_, found in read(file.getvalue())] == texts


def test_a_wide_table_has_a_model_in_each_column_of_text():
    found = bundle("Source,Ref 1,ref_b,Google,DeepL,Words,Notes\nHallo,Hi,Hello,Hey,,1,check\nJa,Yes,,Yes,Aye,1,\n")
    segment, _ = found.segments.values()
    assert (segment.name, segment.references, segment.outputs) == ("1", ["Hi", "Hello"], {"Google": "Hey", "DeepL": ""})
    assert found.notes == ["Columns left out: Notes."]


def test_columns_can_be_mapped():
    table = "Ours,Theirs,Google\nHi,Jambo,Habari\n"
    with pytest.raises(InvalidInput, match=r"No column holds the source.*Ours, Theirs, Google"):
        read(table)
    assert read(table, columns={"ours": "source", "Theirs": "reference"}) == [
        ("1", "Hi", ["Jambo"], {"Google": "Habari"})
    ]


def test_columns_named_after_languages_are_the_source_and_the_reference():
    table = "English,Swahili,Google\nHi,Jambo,Habari\n"
    assert read(table) == [("1", "Hi", ["Jambo"], {"Google": "Habari"})]
    assert bundle(table).notes == [
        "Going by the columns' names and order, took English as the source and Swahili as the reference."
    ]


def test_without_ids_a_repeated_input_is_another_segment():
    rows = read("src,system,mt\nJa,a,Yes\nJa,a,Yeah\nJa,b,Aye\nJa,b,Yep\n")
    assert [outputs for *_, outputs in rows] == [{"a": "Yes", "b": "Aye"}, {"a": "Yeah", "b": "Yep"}]


def test_a_cell_merged_downwards_stands_for_each_row():
    rows = [["source", "model", "output"], ["", "a", "x"], ["", "b", "y"]]
    assert read(workbook({"S": rows}, (1, 0, 2, 0, "Ja"))) == [("1", "Ja", [], {"a": "x", "b": "y"})]


def test_the_code_page_follows_the_language():
    found = bundle("src,mt\nHello,Здравей свят\n".encode("cp1251"), language="en-bg")
    assert [segment.outputs for segment in found.segments.values()] == [{"mt": "Здравей свят"}]
    assert "cp1251" in found.notes[0]


@pytest.mark.parametrize(
    "text", ["It’s a long day, and he didn’t say why.", "Die Tür ist schön, aber der Weg ist lang."]
)
def test_one_damaged_letter_does_not_garble_the_others(text):
    with pytest.raises(InvalidInput, match="Line 22 is not utf-8"):
        read(("src\tmt\n" + f"a\t{text}\n" * 20).encode() + b"b\tSch\xc3\n")


def test_a_replacement_character_is_utf_8_like_any_other():
    assert read("src,mt\na,\ufffd\n") == [("1", "a", [], {"mt": "\ufffd"})]


def test_languages_stay_apart_whether_coded_or_named():
    found = bundle("lang,id,src,mt\nen-no,1,a,b\nEnglish-Swahili,1,a,c\n")
    assert [part.language for part in found.parts()] == ["en-no", "en-sw"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "file: The file is empty"),
        ("src,mt\n", "no rows under the header"),
        ("src,mt\na,b\nc,d,e\n", "Row 3 has 3 cells"),
        ('src,mt\n"a, b",c\n"d,e\n', "Row 3 has a quote that is not closed"),
        ("src,mt,mt\na,b,c\n", "2 columns are called 'mt'"),
        ("id,src,model,mt\n1,a,x,b\n1,c,y,d\n", "row 3: Segment '1' already has another source: 'a', not 'c'"),
        ("id,src,model,mt\n1,a,x,b\n1,a,x,c\n", "row 3: .* another output of 'x'"),
        ("id,ref,model,mt\n1,a,x,b\n1,c,y,d\n", "row 3: .* another reference"),
        ("id,src,model,mt\n1,a,,b\n", "row 2: The model is empty"),
        ('{"src": "a"}\n{"src": }', "Line 2, column 9 is not valid JSON"),
        ('{"src": "a", "src": "b"}', "the key 'src' twice"),
        ('{"src": "\\ud800"}', "half of a character"),
        ('{"src": "a", "mt": ["b"]}', "where text should be"),
        ('{"src": ' + "[" * 100_000, "nested too deeply"),
        ('{"src": ' + '{"a": ' * 30 + "1" + "}" * 31, "nested too deeply"),
        ("src,mt\na," + "b" * 100_001, "100,000 characters in one text"),
        (gzip.compress(CLEAN.encode())[:30], "damaged or cut short"),
        (b"PK\x03\x04 broken", "damaged or cut short"),
        (b"PAR1 broken", "Parquet file is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not text"),
        (CLEAN.encode() + b"3,Sch\xc3,a,Nice\n", "Line 4 is not utf-8"),
        ("src\tref\tmt\na\tb\tc\nd\te\nmore\tf\ng\th\ti\n", "Row 4 looks like the rest of the row before it"),
        ("src,refs,mt\na,\"['b', 'c']\",d\n", "list of references written as one text"),
        ('{"src": ["a", "b"], "mt": ["c"]}', "src has 2, mt has 1"),
    ],
    ids=range(24),
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(InvalidInput, match=message):
        read(data)


def test_size_is_limited_after_unpacking(monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 50_000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 60_000)
    parquet = table_writers.write(pd.DataFrame({"src": ["a" * 1000] * 60}), "parquet")
    for data in (gzip.compress(b"a" * 60_000), packed.getvalue(), parquet):
        with pytest.raises(InvalidInput, match="50,000 bytes once unpacked"):
            read(data)


def test_a_far_off_cell_is_refused_before_the_sheet_is_filled():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["src", "mt"])
        sheet.write(1_000_000, 16_000, "x")
    with pytest.raises(InvalidInput, match="cells in a sheet"):
        read(file.getvalue())


@pytest.mark.parametrize(
    ("header", "chosen", "roles"),
    [
        ("English,Arabic (human),Google", {}, "source reference output"),
        ("English,Maryam,Google", {"Maryam": "reference"}, "source reference output"),
        ("Story,Original (Chinese),Our translation,English (DeepL)", {}, "document source reference output"),
        ("source,reference,Human,Open source model", {}, "source reference output output"),
    ],
)
def test_headers_in_a_newsroom_s_words_are_not_taken_for_models(header, chosen, roles):
    row = ",".join(["Some text"] * len(roles.split()))
    assert list(bundle(f"{header}\n{row}\n", columns=chosen).roles.values()) == roles.split()


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("source,system,translation,target", "source model output reference"),
        ("source,system,target,translation", "source model reference output"),
        ("source,system,target", "source model output"),
        ("text,translation,Google", "source reference output"),
        ("id,system,text", "segment model output"),
    ],
)
def test_vague_names_go_by_the_other_columns(header, roles):
    row = ",".join(["Some text"] * len(roles.split()))
    assert list(bundle(f"{header}\n{row}\n", language="de-en").roles.values()) == roles.split()


def test_a_row_that_lost_its_last_tab_has_an_empty_output():
    assert [outputs for *_, outputs in read("src\tref\tmt\na\tb\tc\nd\te\n")] == [{"mt": "c"}, {"mt": ""}]


def test_a_dataset_saved_as_csv_comes_back_without_its_guards():
    table = pd.DataFrame([["d", "de-en", "1", "- Ja", "=Yes"]], columns=["dataset", "language", "segment", "src", "mt"])
    assert read(table_writers.write(table, "csv")) == [("1", "- Ja", [], {"mt": "=Yes"})]
    assert read("source,mt\n'- Ja,Yes\n")[0][1] == "'- Ja"
