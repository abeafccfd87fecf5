"""A small file of every format, for the contract test and the fuzzer."""

import io
import json
import tarfile
import zipfile

from evalcore.formats.source import Upload


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def zipped(files, name="files.zip"):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)
    return Upload(name, packed.getvalue())


def tarred(files, name="files.tar.gz", mode="w:gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(data := text.encode() if isinstance(text, str) else text)
            archive.addfile(entry, io.BytesIO(data))
    return Upload(name, packed.getvalue())


TEST_SET = {
    "toy/sources/de-en.txt": "Es regnet.\nGrüße\n",
    "toy/documents/de-en.docs": "news\tweather\nsocial\tpost 1\n",
    "toy/references/de-en.refA.txt": "It is raining.\nGreetings\n",
    "toy/system-outputs/de-en/a.txt": "It rains.\nHello\n",
    "toy/system-outputs/de-en/b.txt": "Rain it.\nGreets\n",
    "toy/human-scores/de-en.mqm.seg.score": "a\t-0.0\na\t-1.0\nb\t-5.0\nb\tNone\n",
    "toy/human-scores/de-en.mqm.sys.score": "a\t-0.5\nb\t-5.0\n",
    "toy/human-scores/de-en.da-sqm.seg.score": "a\t90\na\t80\nb\t30\nb\t50\n",
    "toy/metric-scores/de-en/MetricX-refA.seg.score": "a\t-1\na\t-2\nb\t-9\nb\t-4\n",
}
WMT_XML = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="toy"><collection id="general">
<doc id="weather" origlang="de" domain="news">
<src lang="de"><p><seg id="1">Es regnet.</seg></p><p><seg id="2">Grüße &amp; Küsse</seg></p></src>
<ref lang="en" translator="A"><p><seg id="1">It is raining.</seg><seg id="2">Hugs &amp; kisses</seg></p></ref>
<hyp system="a" lang="en"><p><seg id="2">Greets</seg><seg id="1">It rains.</seg></p></hyp>
</doc>
<doc id="hard" testsuite="idioms"><src lang="de"><p><seg id="1">Tja</seg></p></src></doc>
</collection></dataset>
"""
SGML = """<srcset setid="toy" srclang="any">
<DOC docid="weather" genre=news origlang='de'>
<p><seg id="1"> Es regnet. </seg></p>
</DOC>
<doc docid="post" genre="social" origlang="de">
<seg id="1">Grüße & Küsse <3 &quot;dir&quot;</seg>
</doc>
</srcset>
"""
XLIFF = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file original="a.html" source-language="de-de" target-language="en-US"><body><group>
<trans-unit id="rain"><source>Es <bpt id="1">&lt;b></bpt>regnet<ept id="1">&lt;/b></ept>.</source>
<target>It <g id="1">rains</g>.</target><alt-trans><target>Rain</target></alt-trans></trans-unit></group>
<trans-unit id="logo" translate="no"><source>ACME</source></trans-unit>
<trans-unit id="two"><source>Grüße. Ja.</source>
<seg-source><mrk mtype="seg" mid="7">Grüße.</mrk> <mrk mtype="seg" mid="8">Ja.</mrk></seg-source>
<target><mrk mtype="seg" mid="8">Yes.</mrk> <mrk mtype="seg" mid="7">Hello.</mrk></target></trans-unit>
</body></file></xliff>
"""
TMX = """<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="de"/><body>
<tu><prop type="x-client">Acme</prop><tuv xml:lang="EN-GB"><seg>Hello<ph>&lt;br></ph></seg></tuv>
<tuv xml:lang="de"><seg>Grüße</seg></tuv><tuv xml:lang="fr"><seg>Salut</seg></tuv></tu>
<tu><tuv xml:lang="de"><seg>Ja</seg></tuv><tuv xml:lang="en-GB"><seg>Yes</seg></tuv></tu>
</body></tmx>
"""
RAIN = {"item_id": "rain", "src": "Es regnet.", "tgt": {"a": "It rains.", "b": "😀 Rain it."}}
SPAN = {"start_i": 3, "end_i": 6, "severity": "major", "category": None}
ANSWERS = {"a": {"score": 90, "error_spans": []}, "b": {"score": 20, "error_spans": [SPAN]}}
PEARMUT = {"user_id": "ann", "item_i": 0, "item": [RAIN], "annotation": [ANSWERS], "actions": [{"time": 1.7e9}]}
FACTGENIE = {
    "dataset": "games", "split": "dev", "example_idx": 0, "setup_id": "a", "output": "😀 They won twice.",
    "annotations": [{"type": 1, "text": "twice", "start": 12}],
    "metadata": {"annotator_id": "ann", "annotation_span_categories": [{"name": "Name"}, {"name": "Number"}]},
}  # fmt: skip


def task(model, output, *results, **annotation):
    result = [{"from_name": name, "to_name": "t", "type": kind, "value": value} for name, kind, value in results]
    data = {"source": "Grüße", "translation": output, "model": model, "domain": "chat"}
    return {"data": data, "annotations": [{"completed_by": 7, "result": result} | annotation]}


_SET = {"sourceLanguage": "de", "targetLanguage": "en", "possibleEvaluatorIds": ["ann"]}
_PAIR = {"original": "Grüße", "humanTranslation": "Hello", "machineTranslation": "Greets", "sentencePairType": "A"}
_GAPS = {"id": "1", "translationSystem": "a", "source": "Grüße", "translation": "Hello you", "hint": "Greets"}
_TOTTO = {"example_id": 1, "table_page_title": "Flüsse", "highlighted_cells": [[0, 0]], "table": [[{"value": "Tay"}]]}
_ESA = '"[{""start_i"":0,""end_i"":3,""severity"":""major"",""error_type"":null}]"'
_TEXTS = {
    "dataset": {
        "gourmet-da": ("set.json", json.dumps(_SET | {"sentences": [_PAIR]})),
        "gourmet-gf": (
            "gaps.json",
            json.dumps(_SET | {"segments": [_GAPS | {"problem": "Hello { }", "correctAnswers": ["you"]}]}),
        ),
        "wmt-xml": ("all.xml", WMT_XML),
        "wmt-sgml": ("src.sgm", SGML),
        "xliff": ("ours.xlf", XLIFF),
        "tmx": ("memory.tmx", TMX),
        "webnlg": (
            "webnlg.xml",
            '<benchmark><entries><entry eid="Id1"><modifiedtripleset><mtriple>Tay | in | Großbritannien</mtriple>\n'
            "</modifiedtripleset><lex>The Tay is in Britain.</lex></entry></entries></benchmark>\n",
        ),
        "totto": ("totto.jsonl", lines(_TOTTO | {"sentence_annotations": [{"final_sentence": "The Tay."}]})),
        "wikibio": ("test.box", "name_1:zoë\tname_2:king\timage:<none>\nname_1:ada\tjob_1:poet\n"),
        "hugging-face": (
            "train.jsonl",
            lines(*({"translation": {"de": de, "en": en}} for de, en in [("Grüße", "Hello"), ("Ja", "Yes")])),
        ),
    },
    "judgments": {
        "webnlg-ratings": ("a.json", '{"3": {"zoë": {"Fluency": 75}}}'),
        "wmt-da": (
            "ad.csv",
            "HITId WorkerId Input.src Input.trg sys_id type sid score\n"
            "NA w1 cs en a SYSTEM 7 85\nNA w1 cs en b SYSTEM 7 4\n",
        ),
        "wmt-ranking": (
            "ranks.csv",
            "srclang,trglang,srcIndex,judgeId,system1Id,system2Id,system3Id,system1rank,system2rank,system3rank\n"
            "German,English,4,zoë,a,b+c,d,1,2,-1\nGerman,English,5,zoë,a,b,d,-1,-1,-1\nGerman,English,6,bob,d,b,a,3,2,1\n",
        ),
        "appraise": (
            "scores.csv",
            f"deueng01,a,1,TGT,deu,eng,80,döc,False,[],1700000001.5,1700000006.5\n"
            f"deueng01,b,1,TGT,deu,eng,30,döc,False,{_ESA},1700000011.5,1700000016.5\n",
        ),
        "pearmut": ("log.jsonl", lines(PEARMUT)),
        "factgenie": ("spans.jsonl", lines(FACTGENIE, FACTGENIE | {"setup_id": "b", "annotations": []})),
        "label-studio": (
            "export.json",
            json.dumps(
                [
                    task("a", "Hello", ("quality", "rating", {"rating": 4})),
                    task(
                        "b", "Greets you", ("quality", "rating", {"rating": 2}),
                        ("error", "labels", {"start": 0, "end": 6, "text": "Greets", "labels": ["Grammar"]}),
                    ),
                ]
            ),
        ),
        "wmt-mqm": (
            "mqm.tsv",
            "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n"
            "a\td\t1\t1\tann\tGrüße\tHello\tNo-error\tNo-error\n"
            "b\td\t1\t1\tann\tGrüße\t<v>Greets</v>, you\tFluency/Grammar\tMajor\n",
        ),
    },
}  # fmt: skip
# By format: whether it is imported as a dataset or as judgments, and the file.
SAMPLES = {"mt-metrics-eval": ("dataset", zipped(TEST_SET))} | {
    format: (kind, Upload(name, text.encode()))
    for kind, found in _TEXTS.items()
    for format, (name, text) in found.items()
}
_BARE = {name: value for name, value in FACTGENIE.items() if name != "metadata"}
_RECORD = {
    "annotator": "u", "item_id": 1, "item_type": "TGT", "task_type": "Document", "source_language": "deu",
    "target_language": "eng", "target_id": "a", "target_text": "Hello", "score": 20, "end_time": 1.7e9,
    "mqm_annotations": json.dumps([SPAN]),
}  # fmt: skip
FOLDERS = {
    "files.zip": TEST_SET,
    "factgenie.zip": {"a.jsonl": lines(_BARE), "config.yaml": "annotation_span_categories:\n- name: A\n- name: B\n"},
}
# Further layouts, score files and containers.
MORE = {
    "factgenie-folder": ("judgments", zipped(FOLDERS["factgenie.zip"], "factgenie.zip")),
    "tar": ("dataset", tarred({"a.csv": "source,reference\nJa,Yes\n"}, "a.tar", "w")),
} | {
    label: (kind, Upload(name, text.encode()))
    for label, kind, name, text in [
        ("pearmut-campaign", "dataset", "c.json", lines({"campaign_id": "c", "info": {}, "data": [[[RAIN]]]})),
        ("appraise-jsonl", "judgments", "scores.jsonl", lines(_RECORD)),
        ("csv", "dataset", "set.csv", 'id,source,reference\n1,"Grüße,\nDu",Hello\n2,Ja,"""Yes"""\n'),
        ("tsv", "dataset", "set.tsv", 'id\tsource\treference\n1\t"Grüße\tHello\n2\tJa"\tYes\n'),
        (
            "comet",
            "scores",
            "comet.txt",
            "a.en\tSegment 0\tscore: 0.5\na.en\tSegment 1\tscore: 0.7\na.en\tscore: 0.6\n",
        ),
        ("comet-json", "scores", "comet.json", lines({"a.en": [{"mt": "Hello", "COMET": 0.5}]})),
        ("metricx", "scores", "x.jsonl", lines({"source": "Grüße", "hypothesis": "Hello", "prediction": 3.5})),
        ("seg-score", "scores", "m.seg.score", "a\t-1.5\na\tNone\nb\t-2.5\nb\t-3\n"),
        ("score-table", "scores", "scores.csv", "segment,model,comet,judge\n1,a,0.5,70\n2,a,0.25,60\n"),
    ]
}
