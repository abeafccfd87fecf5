"""The process that counts n-grams and edits. In a thread of the server, that work would hold up every evaluator.

Each line of standard input is a job, and standard output gets its counts, pickled. They are sacreBLEU's own, in its
order: it tokenises the texts, and `stats` counts a whole batch at a time.
"""

import json
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from functools import cache
from itertools import groupby
from statistics import fmean
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalcore.stats import ngrams, ter
from evalcore.stats.ngrams import Group
from evalcore.stats.sums import Floats


@cache
def build(scorer: str) -> Any:
    """The sacreBLEU metric that a `Scorer.key` describes."""
    import sacrebleu

    name, options, _version = json.loads(scorer)
    return getattr(sacrebleu, name.upper())(**options)


def count(scorer: str, outputs: list[dict[str, Any]]) -> Floats:
    """Neighbours with the same references share the work on them."""
    metric, (name, options, _) = build(scorer), json.loads(scorer)
    tokenised = _word_by_word(metric) if options.get("tokenize") == "13a" else metric._preprocess_segment
    groups = [
        Group(list(map(tokenised, references)), [tokenised(output["text"]) for output in group])
        for references, group in groupby(outputs, key=lambda output: output["refs"])
    ]
    return {"bleu": _bleu, "chrf": _chrf, "ter": _ter}[name](metric, groups).astype(np.float64)


def _word_by_word(metric: Any) -> Callable[[str], str]:
    """No rule of the tokeniser 13a reaches across a space, and it remembers the words that it has met."""
    return lambda text: " ".join(
        map(metric.tokenizer, (text.lower() if metric.lowercase else text).rstrip().split(" "))
    )


def _bleu(metric: Any, groups: list[Group]) -> NDArray[Any]:
    groups, orders = list(map(_by_word, groups)), metric.max_ngram_order
    lengths = np.array(
        [
            (len(output), metric._get_closest_ref_len(len(output), map(len, references)))
            for references, outputs in groups
            for output in outputs
        ]
    )
    return np.hstack([lengths, ngrams.matches(groups, orders), np.maximum(0, lengths[:, :1] - np.arange(orders))])


def _by_word(group: Group) -> Group:
    """With a character for each word."""
    sides = [[text.split() for text in side] for side in group]
    known = {word: chr(code) for code, word in enumerate({word for words in sides[0] for word in words}, 1)}
    return Group(*(["".join([known.get(word, "\0") for word in words]) for words in side] for side in sides))


def _chrf(metric: Any, groups: list[Group]) -> NDArray[Any]:
    """Against the reference that gives the best score."""
    groups = [Group(*(["".join(text.split()) for text in side] for side in group)) for group in groups]
    singly = [Group([reference], outputs) for references, outputs in groups for reference in references]
    lengths = np.array([(len(output), len(reference)) for [reference], outputs in singly for output in outputs])
    given, wanted = np.maximum(0, lengths.T[..., None] - np.arange(metric.char_order))
    found = ngrams.matches(singly, metric.char_order)
    counts = np.stack([given * (wanted > 0), wanted, found], axis=-1).reshape(len(found), -1)
    if len(singly) == len(groups):
        return counts
    rows = iter(counts.tolist())
    each = ([[next(rows) for _ in outputs] for _ in references] for references, outputs in groups)
    return np.array([max(own, key=metric._compute_f_score) for group in each for own in zip(*group, strict=True)])


def _ter(metric: Any, groups: list[Group]) -> NDArray[Any]:
    """The edits to the nearest reference, and the references' mean length."""
    counts = []
    for group in groups:
        references = [metric._preprocess_segment(text).split() for text in group.references]  # as sacreBLEU does, twice
        for text in group.outputs:
            counts.append((min(ter.edits(text.split(), words) for words in references), fmean(map(len, references))))
    return np.array(counts)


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
    for line in sys.stdin.buffer:
        pickle.dump(count(*json.loads(line)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
