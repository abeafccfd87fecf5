"""Chooses the reader for a file. Each native format recognises its own; anything else is a plain table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from evalcore.errors import InvalidInput, listing
from evalcore.formats import (
    appraise,
    dataset_table,
    factgenie,
    gourmet,
    hugging_face,
    judgment_table,
    label_studio,
    mt_metrics_eval,
    pearmut,
    tagged,
    tmx,
    totto,
    webnlg,
    wikibio,
    wmt_da,
    wmt_mqm,
    wmt_ranking,
    wmt_sgml,
    wmt_xml,
    xliff,
)
from evalcore.formats.bundle import Bundle
from evalcore.formats.source import CONTAINERS, File, Source


class Given(NamedTuple):
    """What the user may add to an export of judgments."""

    protocol: str | None = None
    evaluator: str | None = None
    companion: File | None = None  # Appraise's batches, Pearmut's campaign or factgenie's configuration


class Reader(NamedTuple):
    label: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source, Given], Bundle]


def _simple(label: str, recognises: Callable[[Source], bool], read: Callable[[Source], Bundle]) -> Reader:
    return Reader(label, recognises, lambda file, _: read(file))


def _texts_only(reader: Reader) -> Reader:
    def read(file: Source, given: Given) -> Bundle:
        bundle = reader.read(file, given)
        if bundle.judgments:
            bundle.notes.append("Only the texts were read. The same file can be imported as judgments.")
        bundle.judgments, bundle.other_campaigns = [], {}
        return bundle

    return reader._replace(read=read)


# The first that recognises a file reads it. Those that look at its table come last, as a table drops the other forms.
_CAMPAIGNS = {
    "mt-metrics-eval": _simple("mt-metrics-eval test set", mt_metrics_eval.recognises, mt_metrics_eval.read),
    "gourmet-da": _simple("GoURMET rating set", gourmet.recognises_da, gourmet.read_da),
    "gourmet-gf": _simple("GoURMET gap-filling set", gourmet.recognises_gf, gourmet.read_gf),
}
_WITH_TEXTS = {
    "pearmut": Reader("Pearmut", pearmut.recognises, lambda f, given: pearmut.read(f, given.protocol, given.companion)),
    "factgenie": Reader(
        "factgenie", factgenie.recognises, lambda f, given: factgenie.read(f, given.protocol, given.companion)
    ),
    "label-studio": Reader(
        "Label Studio", label_studio.recognises, lambda f, given: label_studio.read(f, given.protocol, given.evaluator)
    ),
    "wmt-mqm": _simple("WMT MQM", wmt_mqm.recognises, wmt_mqm.read),
}
_DATASETS = {
    **_CAMPAIGNS,
    "wmt-xml": _simple("WMT XML", wmt_xml.recognises, wmt_xml.read),
    "wmt-sgml": _simple("WMT SGML", wmt_sgml.recognises, wmt_sgml.read),
    "xliff": _simple("XLIFF", xliff.recognises, xliff.read),
    "tmx": _simple("TMX", tmx.recognises, tmx.read),
    "webnlg": _simple("WebNLG", webnlg.recognises, webnlg.read),
    "totto": _simple("ToTTo", totto.recognises, totto.read),
    "wikibio": _simple("WikiBio", wikibio.recognises, wikibio.read),
    **{name: _texts_only(reader) for name, reader in _WITH_TEXTS.items()},
    "hugging-face": _simple("Hugging Face translations", hugging_face.recognises, hugging_face.read),
}
_JUDGMENTS = {
    **_CAMPAIGNS,
    "webnlg-ratings": _simple("WebNLG ratings", webnlg.recognises_ratings, webnlg.read_ratings),
    "wmt-da": _simple("WMT Direct Assessment", wmt_da.recognises, wmt_da.read),
    "wmt-ranking": _simple("WMT relative rankings", wmt_ranking.recognises, wmt_ranking.read),
    "appraise": Reader(
        "Appraise export", appraise.recognises, lambda f, given: appraise.read(f, given.protocol, given.companion)
    ),
    **_WITH_TEXTS,
}
LABELS = {"table": "Table", "lines": "Line-aligned text"} | {
    name: reader.label for name, reader in (_DATASETS | _JUDGMENTS).items()
}


def _choose(file: Source, readers: Mapping[str, Reader]) -> str | None:
    wanted = file.reading.format
    if wanted is None or wanted in CONTAINERS:
        return next((name for name, reader in readers.items() if reader.recognises(file)), None)
    if wanted != "table" and wanted not in readers:
        raise InvalidInput(f"The format '{wanted}' is none of: {listing(['table', *CONTAINERS, *readers], 40)}.")
    return wanted if wanted in readers else None


def dataset_format(file: Source) -> str | None:
    """None for a plain table."""
    return _choose(file, _DATASETS)


def judgment_format(file: Source) -> str | None:
    if tagged.recognises(file):
        raise InvalidInput("It holds texts and no judgments. Import it as a dataset.")
    return _choose(file, _JUDGMENTS)


def read_dataset(file: Source) -> Bundle:
    name = dataset_format(file)
    return _DATASETS[name].read(file, Given()) if name else dataset_table.read(file)


def read_judgments(
    file: Source, protocol: str | None, evaluator: str | None, batches: File | None, stored: judgment_table.Stored
) -> Bundle:
    name = judgment_format(file)
    if name is None:
        return judgment_table.read(file, protocol, evaluator, stored)
    return _JUDGMENTS[name].read(file, Given(protocol, evaluator, batches))
