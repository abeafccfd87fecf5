"""What judging each text once saves on real outputs, and what a next round takes.

Give it a file of MQM judgments with their texts, such as Google's `mqm_ted_zhen.tsv`.
"""

import argparse
import tempfile
import time
from pathlib import Path
from random import Random

from evalcore import Project
from tests.campaigns.sharing import judge, scores

parser = argparse.ArgumentParser(prog="python -m benchmarks.sharing", description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("--language", default="zh-en")
parser.add_argument("--changed", type=float, default=0.15, help="the share of outputs that the new model changes")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as folder, Project(Path(folder, "sharing.duckdb")) as project:
    project.import_judgments(options.file, "source", language=options.language)
    (dataset,) = project.campaign_datasets("source")
    outputs = project.sql("SELECT segment, model, output FROM outputs")
    distinct = len(outputs.assign(output=outputs["output"].str.normalize("NFC")).drop_duplicates(["segment", "output"]))
    print(f"{len(outputs):,} outputs, {distinct:,} of them distinct")
    for name, merge in (("apart", False), ("once", True)):
        start = time.process_time()
        plan = project.create_campaign(name, [dataset], "da", 4, {"judgments_per_item": 1, "merge_identical": merge})
        loads, spent = plan.shares["judgments"], time.process_time() - start
        print(f"{name}: {plan.judgments:,} items, {loads.min():,} to {loads.max():,} each, in {spent:.2f} s of CPU")
        judge(project, name)
    apart, once = scores(project, "apart"), scores(project, "once")
    print(f"Largest gap between a model's two scores: {max(abs(apart[model] - once[model]) for model in apart)}")

    models = sorted(once)[:2]
    first = project.create_campaign("first", [dataset], "da", 4, {"models": models, "merge_identical": False})
    judge(project, "first")
    new = outputs[outputs["model"] == models[1]].assign(model="new").reset_index(drop=True)
    changed = Random(0).sample(range(len(new)), round(options.changed * len(new)))
    new.loc[changed, "output"] += " Indeed."
    project.import_frame(new, dataset)
    start = time.process_time()
    second = project.create_next_round("second", "first")
    print(
        f"Next round: {second.judgments:,} judgments against {first.judgments:,} for two models "
        f"({second.judgments / first.judgments:.1%}), launched in {time.process_time() - start:.2f} s of CPU"
    )
