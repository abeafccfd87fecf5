"""Chooses the reader for a file. Each native format recognises its own; anything else is a plain table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from evalcore.errors import InvalidInput, listing
from evalcore.formats import (
    appraise,
    dataset_table,
    gourmet,
    judgment_table,
    mt_metrics_eval,
    totto,
    webnlg,
    wikibio,
    wmt_da,
    wmt_mqm,
)
from evalcore.formats.bundle import Bundle
from evalcore.formats.source import CONTAINERS, File, Source


class Reader(NamedTuple):
    label: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Bundle]


_CAMPAIGNS = {
    "mt-metrics-eval": Reader("mt-metrics-eval test set", mt_metrics_eval.recognises, mt_metrics_eval.read),
    "gourmet-da": Reader("GoURMET rating set", gourmet.recognises_da, gourmet.read_da),
    "gourmet-gf": Reader("GoURMET gap-filling set", gourmet.recognises_gf, gourmet.read_gf),
}
_DATASETS = _CAMPAIGNS | {
    "webnlg": Reader("WebNLG", webnlg.recognises, webnlg.read),
    "totto": Reader("ToTTo", totto.recognises, totto.read),
    "wikibio": Reader("WikiBio", wikibio.recognises, wikibio.read),
    "wmt-mqm": Reader("WMT MQM", wmt_mqm.recognises, wmt_mqm.read_texts),
}
_JUDGMENTS = _CAMPAIGNS | {
    "webnlg-ratings": Reader("WebNLG ratings", webnlg.recognises_ratings, webnlg.read_ratings),
    "wmt-da": Reader("WMT Direct Assessment", wmt_da.recognises, wmt_da.read),
    "appraise": Reader("Appraise export", appraise.recognises, lambda file: appraise.read(file, None)),
    "wmt-mqm": Reader("WMT MQM", wmt_mqm.recognises, wmt_mqm.read),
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
    return _choose(file, _JUDGMENTS)


def read_dataset(file: Source) -> Bundle:
    name = dataset_format(file)
    return _DATASETS[name].read(file) if name else dataset_table.read(file)


def read_judgments(
    file: Source, protocol: str | None, evaluator: str | None, batches: File | None, stored: judgment_table.Stored
) -> Bundle:
    name = judgment_format(file)
    if name == "appraise":
        return appraise.read(file, batches)
    return _JUDGMENTS[name].read(file) if name else judgment_table.read(file, protocol, evaluator, stored)
