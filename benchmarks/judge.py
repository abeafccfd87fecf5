"""The model judge: how often its audit errs on simulated judges, and the CPU time of a large run.

python -m benchmarks.judge
"""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from evalcore import Project
from evalcore.judges.replies import Reply
from evalcore.stats import concordance
from tests.support import add_dataset, finish

TRIALS, DOCUMENTS, SEGMENTS, MODELS = 200, 40, 3, 6
OUTPUTS = 10_000


def errors_of_the_audit() -> None:
    """A fair judge with twice a person's error variance, on a scale of its own, among models that really differ."""
    rng, count = np.random.default_rng(1), DOCUMENTS * SEGMENTS * MODELS
    unit, model = np.arange(count) // (SEGMENTS * MODELS), np.arange(count) % MODELS
    means = np.linspace(-0.6, 0.6, MODELS)
    signal = means.var() + 0.25 + 1
    true = {"judge": signal / np.sqrt((signal + 1) * (signal + 2)), "people": signal / (signal + 1), "panel": 0.5}
    covered, accused = dict.fromkeys(true, 0), 0
    for _ in range(TRIALS):
        quality = means[model] + rng.normal(0, 0.5, DOCUMENTS)[unit] + rng.normal(0, 1, count)
        judge = 3 * (quality + rng.normal(0, 2**0.5, count))
        people = concordance.Ratings.of(np.tile(np.arange(count), 2), np.tile(quality, 2) + rng.normal(0, 1, 2 * count))
        found = concordance.agreement(unit, judge, people)
        for name, value in true.items():
            covered[name] += found[name][1] <= value <= found[name][2]
        bias = concordance.model_bias(concordance.by_model(unit, model, judge, people.mean), same_scale=False)
        accused += concordance.stands_out(bias).any()
    print("Coverage:", {name: f"{hits / TRIALS:.1%}" for name, hits in covered.items()})
    print(f"A fair judge is said to favour some model in {accused / TRIALS:.1%} of {TRIALS} trials")


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{what}: {time.process_time() - start:.2f} s of CPU")


def large_run() -> None:
    """Evalcore's own share: the replies are made up here, and no endpoint is called."""
    judge = "c", "http://localhost/v1", "j"
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder) / "judge.duckdb") as project:
        add_dataset(project, segments=OUTPUTS // 10, models=[f"m{n}" for n in range(10)], documents=100)
        project.create_campaign("c", ["news"], "mqm-wmt23", ["Ana", "Bo"])
        finish(project, "c", screens=500)
        with timed(f"The cost of {OUTPUTS:,} outputs"):
            project.judge_cost(*judge)
        run, error = project.start_judge(*judge), {"words": "near", "type": "Grammar", "severity": "Minor"}
        texts = [json.dumps({"errors": [error] * count}) for count in (0, 1)]
        project.keep_judge_replies(run.id, [Reply(key, texts[n % 2]) for n, key in enumerate(run.requests["key"])])
        with timed("Making labels of their replies"):
            project.finish_judge(run.id)
        with timed("The audit"):
            project.audit_judge("c")


if __name__ == "__main__":
    errors_of_the_audit()
    large_run()
