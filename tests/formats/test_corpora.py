"""Test sets and translation files: mt-metrics-eval, WMT's XML and SGML, XLIFF, TMX and Hugging Face; and archives."""

import bz2
import gzip
import lzma

import pandas as pd
import pytest

from evalcore.errors import InvalidInput
from evalcore.formats import aligned, file_kinds, limits, readers
from evalcore.formats.source import Reading, Source, Upload
from tests.exchange.files import file, scores
from tests.formats.samples import SAMPLES, SGML, TEST_SET, TMX, WMT_XML, XLIFF, lines, tarred, zipped
from tests.support import rows


def bundle(given, name="ours.xml", **reading):
    source = Source(file(given, name) if isinstance(given, str) else given, Reading(**reading))
    with source.blamed():
        return readers.read_dataset(source)


def texts(found):
    return [(s.part.language, s.name, s.source, s.references, s.outputs) for s in found.segments.values()]


def test_a_test_set_gives_texts_domains_human_scores_and_metrics(project, tmp_path):
    for path, text in TEST_SET.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    result = project.import_dataset(tmp_path / "toy", "c")
    assert "equal all 2 system scores" in result.notes[0]
    assert list(scores(project, "c").items()) == [("a", 0.5), ("b", 5)]
    assert scores(project, "c", "da-sqm") == {"a": 85, "b": 40}
    assert rows(project, "SELECT value FROM segment_attributes ORDER BY 1") == [("news",), ("social",)]
    assert rows(project, "SELECT DISTINCT metric, higher_is_better FROM outside_scores") == [("MetricX-refA", True)]
    project.import_judgments(project.export("c", "csv"), "again")
    assert list(scores(project, "again").items()) == [("a", 0.5), ("b", 5)]
    with pytest.raises(InvalidInput, match="only holds imported scores"):
        project.create_campaign("new", ["c"], "scores", ["ann"])


def test_a_test_set_says_what_differs_and_what_it_leaves_out():
    changed = {"toy/human-scores/de-en.mqm.sys.score": "a -0.7\n", "toy/human-scores/de-en.mqm.doc.score": "a -1\n"}
    found = bundle(tarred(TEST_SET | changed))
    assert "not the means of the segment scores for a" in found.notes[0]
    assert "mqm.doc.score" in found.unread[0]
    two = zipped(TEST_SET | {"other/sources/cs-en.txt": "Ahoj\n"})
    assert texts(bundle(two, sheet="other")) == [("cs-en", "1", "Ahoj", [], {})]


@pytest.mark.parametrize("line", ["news\tweather\tchecked\n", '"news"\t"weather"\n'])
def test_a_list_of_documents_that_a_spreadsheet_has_changed_is_refused(line):
    with pytest.raises(InvalidInput, match="just a domain and then a document's name"):
        bundle(zipped(TEST_SET | {"toy/documents/de-en.docs": line * 2}))


def test_a_list_of_documents_with_its_columns_swapped_is_refused():
    with pytest.raises(InvalidInput, match=r"de-en\.docs: Its columns seem to be swapped"):
        bundle(zipped(TEST_SET | {"toy/documents/de-en.docs": "weather\tnews\nsport\tnews\n"}))
    found = bundle(zipped(TEST_SET | {"toy/documents/de-en.docs": "news\tweather\nnews\tsport\n"}))
    assert [segment.document for segment in found.segments.values()][:2] == ["weather", "sport"]


def test_wmt_xml_matches_segments_by_id_and_leaves_out_test_suites():
    found = bundle(WMT_XML)
    assert texts(found) == [
        ("de-en", "1", "Es regnet.", ["It is raining."], {"a": "It rains."}),
        ("de-en", "2", "Grüße & Küsse", ["Hugs & kisses"], {"a": "Greets"}),
    ]
    first = next(iter(found.segments.values()))
    assert (first.document, first.attributes) == ("weather", {"origlang": "de", "domain": "news"})
    assert "idioms" in found.unread[0]
    assert [source for _, _, source, *_ in texts(bundle(WMT_XML, sheet="idioms"))] == ["Tja"]


def test_xml_is_read_in_the_encoding_that_it_declares():
    data = WMT_XML.replace("utf-8", "ISO-8859-2").replace("Es regnet.", "Prší často.").encode("iso8859-2")
    assert texts(bundle(Upload("a.xml", data)))[0][2] == "Prší často."


def test_sgml_outputs_follow_their_documents_in_any_order():
    def source(text):
        return Source(file(text, "a.sgm"), Reading())

    output = '<tstset><doc docid="post"><seg id="1">Hugs</seg></doc><doc docid="weather"><seg id="1"/></doc></tstset>'
    found = aligned.read_sources(source(SGML))
    aligned.attach(found, [source(output.replace("tstset", "refset"))], {"m": source(output)})
    assert texts(found) == [
        ("und", "1", "Es regnet.", [], {"m": ""}),
        ("und", "2", 'Grüße & Küsse <3 "dir"', ["Hugs"], {"m": "Hugs"}),
    ]
    with pytest.raises(InvalidInput, match="lacks segment 1 of the document 'post'"):
        aligned.attach(found, [], {"n": source(output.replace("post", "other"))})


def test_sgml_files_that_come_together_are_told_apart_by_their_sets():
    files = [file(SGML.replace("srcset", f"{kind}set"), f"{n}.sgm") for n, kind in enumerate(["tst", "src", "ref"])]
    assert file_kinds.of_texts(files) == ["model", "source", "reference"]


def test_a_preview_offers_both_roles_of_a_target(project):
    preview = project.preview_dataset(file(XLIFF, "ours.xlf"), "d", Reading())
    assert (preview.roles, preview.choices) == ({"target": "output"}, ["output", "reference"])


def test_xliff_1_drops_codes_and_splits_marked_sentences():
    assert texts(bundle(XLIFF, language="de-en")) == [
        ("de-en", "rain", "Es regnet.", [], {"ours": "It rains."}),
        ("de-en", "two.1", "Grüße.", [], {"ours": "Hello."}),
        ("de-en", "two.2", "Ja.", [], {"ours": "Yes."}),
    ]
    assert texts(bundle(XLIFF, columns={"target": "reference"}))[0] == (
        "de_DE-en_US",
        "rain",
        "Es regnet.",
        ["It rains."],
        {},
    )


def test_xliff_2():
    unit = """<unit id="u"><segment><source>A <pc id="1">b</pc><ph id="2"/></source><target>C<cp hex="21"/></target>
              </segment><ignorable><source> </source></ignorable><segment><source>D</source></segment></unit>"""
    root = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="fr">'
    whole = f'{root}<file id="f">{unit}</file></xliff>'
    assert texts(bundle(whole)) == [("en-fr", "u.1", "A b", [], {"ours": "C!"}), ("en-fr", "u.2", "D", [], {})]


def test_xliff_keeps_variables_and_line_breaks_and_takes_no_copy_for_a_translation():
    name, bold = '<x id="1" equiv-text="{{name}}"/>', '<x id="2" equiv-text="&lt;b>"/>'
    found = bundle(
        f"""<xliff><file source-language="en" target-language="fr"><body>
        <trans-unit id="a"><source>Hi {bold}{name}<x ctype="lb"/>Bye</source><target>Salut <ph>%s</ph></target>
        </trans-unit><trans-unit id="b"><source>Save</source><target state="new">Save</target></trans-unit>
        <trans-unit id="c"><source>OK</source><target state="final">OK</target></trans-unit>
        <unit id="d"><originalData><data id="n">%d</data></originalData>
        <segment><source><ph dataRef="n"/> km</source></segment></unit></body></file></xliff>"""
    )
    assert [(source, outputs) for _, _, source, _, outputs in texts(found)] == [
        ("Hi {{name}}\nBye", {"ours": "Salut %s"}),
        ("Save", {}),
        ("OK", {"ours": "OK"}),
        ("%d km", {}),
    ]
    assert found.unread == ["inline codes (1)"]


def test_tmx_takes_its_direction_from_the_units_if_the_header_has_none():
    whole = TMX.replace('srclang="de"', 'srclang="*all*"').replace("<tu>", '<tu srclang="de">')
    assert texts(bundle(whole)) == texts(bundle(TMX))


def test_nist_s_languages_by_name_and_a_system_s_name_before_that_of_the_source():
    whole = '<tstset srclang="Czech" trglang="English"><doc sysid="a" sysid="ref"><seg id="1">Hi</seg></doc></tstset>'
    assert texts(bundle(whole)) == [("cs-en", "1", None, [], {"a": "Hi"})]


def test_wmt_s_json_lines_have_references_by_name():
    record = {"doc_id": "d", "src_lang": "en", "tgt_lang": "cs_CZ", "src_text": "Hi", "refs": {"refA": {"ref": "Ahoj"}}}
    assert texts(bundle(lines(record), "wmt.jsonl")) == [("en-cs_CZ", "1", "Hi", ["Ahoj"], {})]


def test_tmx_gives_each_target_language_or_the_pair_asked_for():
    found = bundle(TMX)
    assert texts(found) == [
        ("de-en_GB", "1", "Grüße", ["Hello\n"], {}),
        ("de-fr", "1", "Grüße", ["Salut"], {}),
        ("de-en_GB", "2", "Ja", ["Yes"], {}),
    ]
    assert next(iter(found.segments.values())).attributes == {"client": "Acme"}
    assert texts(bundle(TMX, language="fr-en")) == [("fr-en", "1", "Salut", ["Hello\n"], {})]


def test_hugging_face_s_column_in_every_container():
    table = pd.DataFrame({"id": ["x"], "translation": [{"de": "Ja's", "en": "Yes"}]})
    varied = lines({"id": "x", "translation": {"language": ["de", "en", "fr"], "translation": ["Ja's", "Yes", "Oui"]}})
    for data in (table.to_parquet(), table.to_csv(index=False).encode(), varied.encode()):
        assert texts(bundle(Upload("t", data), language="en-de")) == [("en-de", "x", "Yes", ["Ja's"], {})]


def test_a_file_of_an_archive_can_be_chosen_and_any_usual_compression_is_read():
    table = b"source,reference\nJa,Yes\n"
    expected = texts(bundle(Upload("a.csv", table)))
    assert texts(bundle(zipped({"a.csv": "x", "in/b.csv.gz": gzip.compress(table)}), sheet="b.csv.gz")) == expected
    for data in (bz2.compress(table), lzma.compress(table), tarred({"a.csv": table}, mode="w:xz").data):
        assert texts(bundle(Upload("a", data))) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (zipped({"a.csv": "x", "b.csv": "y"}), "several files.*a.csv, b.csv"),
        (zipped({"README": "x"}), "holds no files"),
        (Upload("a.tar", tarred({"a.csv": "x" * 2000}, mode="w").data[:1200]), "damaged or cut short"),
        (
            zipped(TEST_SET | {"toy/system-outputs/de-en/a.txt": "One\n"}),
            "a.txt: It has 1 lines, but the sources have 2",
        ),
        (zipped(TEST_SET | {"toy/metric-scores/de-en/m.seg.score": "a 1\n"}), "1 scores for 'a', where 2"),
        ('<!DOCTYPE tmx [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><tmx>&b;</tmx>', "declares XML entities"),
        ('<!DOCTYPE tmx [<!ENTITY a SYSTEM "missing.txt">]><tmx>&a;</tmx>', "declares XML entities"),
        ('<!DOCTYPE tmx [<!ATTLIST tu a CDATA "long">]><tmx/>', "declares XML entities"),
        ("<xliff>" + "<g>" * 200, "100 levels"),
        (XLIFF[:200], "not well-formed"),
        (SGML.replace("</seg></p>", ""), "line 3 is not closed"),
        (WMT_XML.replace('id="2">Greets', 'id="3">Greets'), "segment 3 that <src> lacks"),
        (lines({"translation": {"de": "a", "en": "b", "fr": "c"}}), "Say which pair"),
    ],
    ids=range(13),
)
def test_refusals_name_the_cause(given, message):
    with pytest.raises(InvalidInput, match=message):
        bundle(given, "file")


def test_an_archive_cannot_expand_past_the_limits(monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 50_000)
    monkeypatch.setattr(limits, "FILES", 20)
    inner = {path: gzip.compress(b"\n" * 30_000) for path in TEST_SET}
    for packed in (zipped({"a": "a" * 60_000}), tarred({"a": "a" * 60_000}, mode="w:bz2"), zipped(inner)):
        with pytest.raises(InvalidInput, match="50,000 bytes once unpacked"):
            bundle(packed)
    with pytest.raises(InvalidInput, match="20 files"):
        bundle(zipped({str(number): "" for number in range(21)}))


def test_texts_are_not_taken_for_judgments(project):
    with pytest.raises(InvalidInput, match="Import it as a dataset"):
        project.import_judgments(SAMPLES["xliff"][1], "c")
