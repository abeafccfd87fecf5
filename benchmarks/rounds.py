"""Generated rounds with simulated judgments. Ratings are stored in bulk, and the rest as any submission is."""

import json
import shutil
from contextlib import closing
from http.client import HTTPConnection
from math import ceil
from random import Random
from typing import NamedTuple
from uuid import uuid4

import pandas as pd

from evalcore import Project
from evalcore.demo.simulation import simulate

CAMPAIGN = "round"
_DONE = 0.7  # of the plan, which leaves everybody work
_ONE_QUESTION = {"questions": [{"name": "da", "text": "How good is it?"}], "show_source": True, "show_reference": False}


class Shape(NamedTuple):
    name: str
    preset: str = "da"
    models: int = 14
    evaluators: int = 200
    overlap: int = 20  # evaluators for each item
    datasets: int = 1
    document: int = 20  # segments
    context: int = 0
    releases: int = 0  # further rounds, each with a new model


USUAL = Shape("usual")
SHAPES = [
    Shape("100 models", models=100, evaluators=20, overlap=2),
    Shape("1,000 evaluators", models=5, evaluators=1000, overlap=10),
    Shape("60 datasets", models=8, evaluators=30, overlap=3, datasets=60),
    Shape("long documents", "esa", models=10, evaluators=20, overlap=3, document=400, context=3),
    Shape("sparse overlap", models=4, evaluators=100, overlap=1),
    Shape("MQM", "mqm-wmt21", evaluators=20, overlap=3),
    Shape("gap filling", "gf", models=4, evaluators=60, overlap=12),
    Shape("post-editing", "pe", models=3, evaluators=12, overlap=3),
    Shape("pairwise", "pairwise", models=8, evaluators=30, overlap=2),
    Shape("ranking", "ranking", models=6, evaluators=20, overlap=2),
    Shape("40 releases", models=2, evaluators=6, overlap=2, datasets=3, releases=40),
]


def chosen(options):
    """A title, a shape and a size for each round to time: the usual one at every size, and the others at the middle."""
    middle = sorted(options.sizes)[len(options.sizes) // 2]
    every = [(f"{size:,}", USUAL, size) for size in options.sizes] + [(shape.name, shape, middle) for shape in SHAPES]
    return [one for one in every if not options.shapes or one[1].name in options.shapes]


def texts(segments, models, document=20, seed=0):
    """Sentences of about 20 words from a Zipfian vocabulary. A later model changes more of the reference."""
    rng = Random(seed)
    vocabulary = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 9))) for _ in range(5000)]
    draw = lambda count: [vocabulary[int(5000 ** rng.random()) - 1] for _ in range(count)]  # noqa: E731
    rows = []
    for number in range(segments):
        reference = draw(rng.randint(8, 32))
        shared = (f"s{number}", f"d{number // document}", " ".join(draw(len(reference))), " ".join(reference) + ".")
        for model in range(models):
            changed = 0.15 + 0.3 * model / models
            words = [
                other if rng.random() < changed else word for word, other in zip(reference, draw(40), strict=False)
            ]
            rows.append((*shared, f"model-{model}", " ".join(words) + "."))
    return pd.DataFrame(rows, columns=["segment", "document", "source", "reference", "model", "output"])


def design(shape):
    own = _ONE_QUESTION if shape.preset == "da" else {}
    return own | {"judgments_per_item": shape.overlap, "context": shape.context}


def built(options, shape, judgments, *, answered=True):
    """A fresh copy of a database that holds about this many judgments, or is planned for them and holds none."""
    path = options.folder / f"{shape.name}-{judgments}-{answered}.duckdb"
    if not path.exists():
        draft = options.scratch / f"{uuid4()}.duckdb"
        with Project(draft) as project:
            _fill(project, shape, judgments // (1 + shape.releases), answered)
            for number in range(1, shape.releases + 1):
                _release(project, shape, number)
        shutil.move(draft, path)
    with Project(path) as project:  # one that was kept is upgraded once, and not in each copy
        project.datasets()
    return shutil.copy(path, options.scratch / f"{uuid4()}.duckdb")


def _fill(project, shape, judgments, answered):
    items = {"gf": shape.models + 1, "pe": shape.models + 1, "pairwise": shape.models * (shape.models - 1)}
    segments = ceil(judgments / _DONE / shape.overlap / items.get(shape.preset, shape.models) / shape.datasets)
    names = [f"set-{number}" for number in range(shape.datasets)]
    for seed, name in enumerate(names):
        project.import_frame(texts(segments, shape.models, shape.document, seed), name, "de-en")
    plan = project.create_campaign(CAMPAIGN, names, shape.preset, shape.evaluators, design(shape))
    share, dealt = judgments / plan.judgments, 0
    if answered and shape.preset == "da":
        project.store.write(lambda db: _rate(db, judgments, shape.models))
        return
    for name, screens in plan.shares[["evaluator", "screens"]].to_numpy() if answered else ():
        before, dealt = dealt, dealt + screens * share
        simulate(project.store, CAMPAIGN, name, _opinion(name, shape), screens=round(dealt) - round(before))


def add_version(project, name, earlier, seed):
    """A model that gives another text than `earlier` for three segments in ten."""
    rng = Random(seed)
    for dataset in project.campaign_datasets(CAMPAIGN):
        rows = project.dataset_rows(dataset)
        rows = rows[rows["model"] == earlier]
        changed = [f"{text[:-1]} {seed}." if rng.random() < 0.3 else text for text in rows["output"]]
        project.import_frame(rows.assign(model=name, output=changed), dataset)


def _release(project, shape, number):
    name, like = f"release-{number}", f"release-{number - 1}" if number > 1 else CAMPAIGN
    add_version(project, name, like if number > 1 else "model-0", number)
    project.create_next_round(name, like, [name], like if number > 1 else "model-0")
    for evaluator in project.links(name)["evaluator"]:
        simulate(project.store, name, evaluator)
    project.set_state(like, "closed")


def _rate(db, judgments, models):
    """The rows that the ordinary path would write, which takes minutes for a million."""
    even = "(hash({}) % 1000 / 1000 - 0.5)".format
    quality = f"""85 - 30 * split_part(model, '-', 2)::INT / {models} + 14 * {even("evaluator_id")}
                  + 35 * {even("segment_id")} + 30 * {even("i.id")} + 25 * {even("a.id")}"""
    db.run(
        f"""CREATE TEMP TABLE made AS
            SELECT {db.new_ids(judgments).start} + row_number() OVER (ORDER BY position, a.id) - 1 AS id, a.campaign_id,
                   a.id AS assignment_id, i.id AS item_id, evaluator_id, 1 AS revision,
                   'simulated-' || a.id AS submission_id, least(100, greatest(0, round({quality}))) AS score,
                   25 * exp({even("-a.id")}) AS seconds,
                   now()::TIMESTAMP - INTERVAL 3 DAY + to_seconds(30 * position + {even("a.id")}) AS submitted_at
            FROM assignments a JOIN items i ON i.id = a.item_ids[1] ORDER BY id LIMIT {judgments};
            INSERT INTO submissions BY NAME
            SELECT submission_id AS id, false AS abandoned, * EXCLUDE (id, submission_id, item_id, score) FROM made;
            INSERT INTO answers BY NAME
            SELECT * EXCLUDE (score), true AS latest, 'simulated' AS origin,
                   '{{"scores":{{"da":' || score || '}}}}' AS answer
            FROM made;
            INSERT INTO measures BY NAME
            SELECT campaign_id, id AS answer_id, 'da' AS measure, score AS numerator, 1 AS denominator, 'rating' AS kind
            FROM made;
            UPDATE assignments SET state = 'done', revisions = 1 WHERE id IN (SELECT assignment_id FROM made)"""
    )


def _opinion(evaluator, shape):
    leniency = Random(evaluator).gauss(0, 0.04)
    return lambda model, rng: leniency + (0.85 - 0.3 * int(model.partition("-")[2]) / shape.models if model else 0.3)


class Rater:
    """A simulated evaluator's browser, as the server sees it. It is light, as it shares the server's cores."""

    def __init__(self, server, project, link):
        cookie, identity = project.sign_in(link.partition("#")[2])
        self.port, self.due = server.port, []
        self.query = f"campaign={identity.campaign_id}&evaluator={identity.evaluator_id}"
        self.headers = {"Cookie": f"evalcore_campaign_{identity.campaign_id}={cookie}", "Accept-Encoding": "identity"}

    def _ask(self, route, body=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as line:
            line.request("POST" if body else "GET", f"/api/{route}?{self.query}", body, self.headers)
            return json.load(line.getresponse())

    def fetch(self):
        self.due = self._ask("work")["tasks"]

    def save(self):
        sent = {"id": str(uuid4()), "assignment": self.due.pop(0)["assignment"], "answers": [{"scores": {"da": 60}}]}
        reply = self._ask("submit", json.dumps({"submissions": [sent]}).encode())
        if reply["acknowledgements"][0]["status"] != "saved":
            raise RuntimeError(reply)
