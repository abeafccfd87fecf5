"""BLEU and chrF with intervals, against sacreBLEU at the same number of resamples."""

from sacrebleu.metrics import BLEU, CHRF

from benchmarks import rounds
from benchmarks.timing import milliseconds, table
from evalcore import Project
from evalcore.stats.sums import RESAMPLES


def _sacrebleu(texts):
    references = [texts.drop_duplicates("segment")["reference"].tolist()]
    for metric in (BLEU(references=references), CHRF(references=references)):
        for _, outputs in texts.groupby("model")["output"]:
            metric.corpus_score(outputs.tolist(), None, n_bootstrap=RESAMPLES)


def _compare(options, segments, models):
    texts = rounds.texts(segments, models)
    half = sorted(set(texts["document"]))[::2]
    with Project(options.scratch / f"metrics-{segments}.duckdb") as project:
        project.import_frame(texts, "set", "de-en")
        ours = [
            milliseconds(lambda where=where: project.metric_scores("set", ["bleu", "chrf"], where=where))
            for where in (None, {"document": half})
        ]
    theirs = [milliseconds(lambda part=part: _sacrebleu(part)) for part in (texts, texts[texts["document"].isin(half)])]
    works = ("The first time", "Then half of the documents")
    return [
        (work, segments, models, own, peer, peer / own) for work, own, peer in zip(works, ours, theirs, strict=True)
    ]


def run(options):
    rows = [row for size in [(420, 5), (2000, 8)] for row in _compare(options, *size)]
    table("BLEU and chrF with intervals, ms", rows, ["Work", "Segments", "Models", "Evalcore", "sacreBLEU", "Ratio"])
