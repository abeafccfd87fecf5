"""The process that counts n-grams and edits. In a thread of the server, that work would hold up every evaluator.

Each line of standard input is a job, and each line of standard output its counts. They are sacreBLEU's own, in its
order: it tokenises the texts, and `stats` counts a whole batch at a time.
"""

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from statistics import fmean
from threading import Thread
from typing import Any

from evalcore.stats import ngrams, ter
from evalcore.stats.ngrams import Group


@cache
def build(scorer: str) -> Any:
    """The sacreBLEU metric that a `Scorer.key` describes."""
    import sacrebleu

    name, options, _version = json.loads(scorer)
    return getattr(sacrebleu, name.upper())(**options)


def count(scorer: str, outputs: list[dict[str, Any]]) -> list[Sequence[float]]:
    """Neighbours with the same references share the work on them."""
    metric, (name, options, _) = build(scorer), json.loads(scorer)
    tokenised = _word_by_word(metric) if options.get("tokenize") == "13a" else metric._preprocess_segment
    groups = [
        Group(list(map(tokenised, references)), [tokenised(output["text"]) for output in group])
        for references, group in groupby(outputs, key=lambda output: output["refs"])
    ]
    return list({"bleu": _bleu, "chrf": _chrf, "ter": _ter}[name](metric, groups))


def _word_by_word(metric: Any) -> Callable[[str], str]:
    """No rule of the tokeniser 13a reaches across a space, and it remembers the words that it has met."""
    return lambda text: " ".join(
        map(metric.tokenizer, (text.lower() if metric.lowercase else text).rstrip().split(" "))
    )


def _bleu(metric: Any, groups: list[Group]) -> Iterator[Sequence[float]]:
    groups = list(map(_by_word, groups))
    matches = iter(ngrams.matches(groups, metric.max_ngram_order).tolist())
    for references, outputs in groups:
        for length in map(len, outputs):
            closest = metric._get_closest_ref_len(length, list(map(len, references)))
            yield [length, closest, *next(matches), *(max(0, length - n) for n in range(metric.max_ngram_order))]


def _by_word(group: Group) -> Group:
    """With a character for each word."""
    sides = [[text.split() for text in side] for side in group]
    known = {word: chr(code) for code, word in enumerate({word for words in sides[0] for word in words}, 1)}
    return Group(*(["".join([known.get(word, "\0") for word in words]) for words in side] for side in sides))


def _chrf(metric: Any, groups: list[Group]) -> Iterator[Sequence[float]]:
    """Against the reference that gives the best score."""
    groups = [Group(*(["".join(text.split()) for text in side] for side in group)) for group in groups]
    singly = [Group([reference], outputs) for references, outputs in groups for reference in references]
    matches = iter(ngrams.matches(singly, metric.char_order).tolist())

    def counts(given: int, wanted: int) -> list[int]:
        orders = enumerate(next(matches))
        return [c for n, found in orders for c in (max(0, given - n) * (wanted > n), max(0, wanted - n), found)]

    for references, outputs in groups:
        each = [[counts(len(output), len(reference)) for output in outputs] for reference in references]
        yield from each[0] if len(each) == 1 else (max(c, key=metric._compute_f_score) for c in zip(*each, strict=True))


def _ter(metric: Any, groups: list[Group]) -> Iterator[Sequence[float]]:
    """The edits to the nearest reference, and the references' mean length."""
    for group in groups:
        references = [metric._preprocess_segment(text).split() for text in group.references]  # as sacreBLEU does, twice
        for text in group.outputs:
            yield min(ter.edits(text.split(), words) for words in references), fmean(map(len, references))


def _end_with(parent: int) -> None:
    """A server that was killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which then ends this process
    Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    for line in sys.stdin:
        print(json.dumps(count(*json.loads(line))), flush=True)
