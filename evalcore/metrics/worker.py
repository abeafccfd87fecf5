"""The process that counts n-grams and edits. In a thread of the server, that work would hold up every evaluator.

Each line of standard input is a job, and each line of standard output its counts.
"""

import json
import os
import sys
from functools import cache
from itertools import groupby
from typing import Any


@cache
def build(scorer: str) -> Any:
    """The sacreBLEU metric that a `Scorer.key` describes."""
    import sacrebleu

    name, options, _version = json.loads(scorer)
    return getattr(sacrebleu, name.upper())(**options)


def count(scorer: str, outputs: list[dict[str, Any]]) -> list[list[float]]:
    """Neighbours with the same references share the work on them."""
    metric, counts = build(scorer), []
    for references, group in groupby(outputs, key=lambda output: output["refs"]):
        prepared = metric._extract_reference_info([metric._preprocess_segment(text) for text in references])
        counts += [metric._compute_segment_statistics(metric._preprocess_segment(o["text"]), prepared) for o in group]
    return counts


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    for line in sys.stdin:
        print(json.dumps(count(*json.loads(line))), flush=True)
