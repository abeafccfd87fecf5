"""No computation keeps another waiting, and each one ends when it is no longer wanted."""

import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pandas as pd
import psutil
import pytest

from evalcore.errors import Cancelled
from evalcore.metrics import scorers, worker
from tests.serving import Server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")


def slow_for_ter():
    """Long, and so far out of step that every shift needs sacreBLEU's own table. One batch of these takes a minute."""
    words = [f"w{number}" for number in range(3000)]
    output = words[28:]
    for place in range(0, len(output) - 1, 60):
        output[place : place + 2] = output[place + 1], output[place]
    output, models = " ".join(output[:300] + [f"x{number}" for number in range(2700)]), [f"m{n}" for n in range(200)]
    outputs = [f"{output} {model}" for model in models]
    return pd.DataFrame({"source": "s", "reference": " ".join(words), "model": models, "output": outputs})


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_a_slow_computation_blocks_no_other_and_ends_with_its_caller_or_the_server(project):
    project.import_frame(slow_for_ter(), "slow", "de-en")
    project.import_frame(slow_for_ter().head(1).assign(reference="a b c d", output="a b c d"), "quick", "de-en")
    project.close()
    with Server(project.path) as server, server.project() as served, ThreadPoolExecutor() as threads:
        workers = psutil.Process(server.process.pid).children

        def leave(share, doing):
            if workers():
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            served.metric_scores("slow", ["ter"], progress=leave)
        until(lambda: not workers())

        slow = threads.submit(served.metric_scores, "slow", ["ter"])
        (busy,) = until(workers)
        assert served.metric_scores("quick", ["ter"])["score"].tolist() == [0]
        assert not slow.done()
        server.process.send_signal(signal.SIGTERM)
        assert isinstance(slow.exception(60), Cancelled)
        assert server.process.wait(60) == 0 and not busy.is_running()


@pytest.mark.parametrize("name", scorers.LABELS)
def test_a_batch_has_sacrebleus_counts(name):
    rng, key = Random(name), scorers.scorer(name, "Latn", False).key
    words = ["a", "ab", "B.", "😀", "é", "1,5", "\0", "x-\n", "&amp;", "2.", ".", ",3", "4-", "a\t."]

    def text():
        return " ".join(rng.choices(words, k=rng.randrange(9)))

    references = [[text() for _ in range(rng.randint(1, 3))] for _ in range(40)]
    outputs = [{"text": text(), "refs": refs} for refs in references for _ in range(rng.randint(1, 4))]
    streams = [[[*output["refs"], None, None][n] for output in outputs] for n in range(3)]
    expected = worker.build(key)._extract_corpus_statistics([output["text"] for output in outputs], streams)
    assert worker.count(key, outputs).tolist() == expected
