"""What the adaptive policy saves on real rounds: `python -m benchmarks.savings --wmt23 FOLDER --ted FILE`.

The folder is mt-metrics-eval's WMT23 with en-de and he-en, and the file is Google's `mqm_ted_zhen.tsv`. Human
references are left out. Each cell is the budget at which another policy reaches the adaptive one's mean regret, over
the judgments that the adaptive one spent.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from evalcore import Project
from evalcore.reports.query import Query
from evalcore.reports.replay import finished
from evalcore.stats import replay as play

EACH = (20, 40, 80)  # judgments a model
PEARMUT_GRID = (10, 20, 30, 40, 60, 80, 120, 160, 240, 320)


def rounds(project, options):
    project.import_dataset(options.wmt23, "wmt23")
    project.import_judgments(options.ted, "ted", language="zh-en")
    for name, campaign, language in (("WMT23", "wmt23", "en-de"), ("WMT23", "wmt23", "he-en"), ("TED", "ted", "zh-en")):
        machines = [model for model in project.filter_choices(campaign, "model") if "ref" not in model.lower()]
        query = Query.of(campaign, where={"language": language, "model": machines})
        yield f"{name} {language}", finished(project.store, query).round


def outcome(played, policy, each, options):
    picks = play.replay(played, policy, each * played.text.shape[1], options.trials, options.seed)
    regrets = play.regrets(played, picks.pick)
    return picks.judged.mean(), regrets.mean(), np.mean(regrets < 1e-9)


def cells(name, played, options):
    apart = played._replace(text=np.broadcast_to(np.arange(played.text.shape[1]), played.text.shape))
    curves = {
        "even": play.even_curve(played, 2 * options.trials, options.seed),
        "even, texts apart": play.even_curve(apart, 2 * options.trials, options.seed),
        "Pearmut": np.array([outcome(played, "rank", each, options)[:2] for each in PEARMUT_GRID]).T,
    }
    for metrics in (True, False) if played.metrics.size else (False,):
        own = played if metrics else played._replace(metrics=played.metrics[..., :0])
        for each in EACH:
            judged, regret, found = outcome(own, "adaptive", each, options)
            row = {"data": name, "metrics": metrics, "each": each, "regret": regret, "found best": found}
            row["even found best"] = outcome(played, "even", each, options)[2]
            for other, curve in curves.items():
                cost, reached = play.even_cost(curve, regret)
                row |= {other: cost / judged, f"{other} capped": not reached}
            yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wmt23", type=Path, required=True)
    parser.add_argument("--ted", type=Path, required=True)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Project(Path(scratch, "real.duckdb")) as project:
        real = dict(rounds(project, options))
    for name, played in real.items():
        start = time.process_time()
        play.replay(played, "adaptive", 600, 200)
        print(f"{name} {played.metrics.shape}: 200 trials of 600 judgments took {time.process_time() - start:.1f} s")
    table = pd.DataFrame([row for name, played in real.items() for row in cells(name, played, options)])
    print(table.to_markdown(index=False, floatfmt=".3f"))
    others = ["even", "even, texts apart", "Pearmut"]
    print("\nGeometric means")
    print(np.exp(np.log(table[others]).groupby(table["metrics"]).mean()).round(2).to_markdown())
    best_known = table.sort_values("metrics").drop_duplicates(["data", "each"], keep="last")
    print("With metrics where there are any:", np.exp(np.log(best_known[others]).mean()).round(2).to_dict())


if __name__ == "__main__":
    main()
