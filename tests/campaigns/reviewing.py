"""A small localisation review: five segments of ten words, which Ana and Bo both judge."""

import pandas as pd

from tests.support import evaluator_id

OUTPUT = "eins zwei drei vier fünf sechs sieben acht neun zehn"


def error(words, kind="Mistranslation", severity="Major", **more):
    start = OUTPUT.index(words)
    return {"start": start, "end": start + len(words), "type": kind, "severity": severity, **more}


MARKED = {
    ("Ana", "s1"): [error("zwei drei", correction="vier"), error("acht", "Spelling", "Minor", reason="Ana's note")],
    ("Bo", "s1"): [error("drei"), error("acht", "Grammar", "Minor"), error("zehn", "Offensive", "Critical")],
    ("Ana", "s2"): [error("eins", "Grammar", "Minor")],
}


def add_texts(project, models=("vendor",)):
    rows = [
        {
            "segment": f"s{n}",
            "document": f"d{n // 3}",
            "source": f"s{n}" + " word" * 9,
            "model": model,
            "output": OUTPUT,
        }
        for n in range(1, 6)
        for model in models
    ]
    project.import_frame(pd.DataFrame(rows), "ui", "en-de")


def answer(project, name, reply=None, campaign="c"):
    """All of someone's open tasks. Returns them."""
    id_ = evaluator_id(project, campaign, name)
    reply = reply or (lambda segment: {"errors": MARKED.get((name, segment), [])})
    tasks = project.next_tasks(id_)["tasks"]
    sent = [
        {"id": f"answer-{task['assignment']}", "assignment": task["assignment"], "answers": [reply(segment_of(task))]}
        for task in tasks
    ]
    assert {ack["status"] for ack in project.submit(id_, sent)} == {"saved"}
    return {segment_of(task): task for task in tasks}


def segment_of(task):
    return task["content"]["source"]["text"][:2]


def review(project, imported=("vendor",), **settings):
    add_texts(project, imported)
    project.create_campaign("c", ["ui"], "mqm-core", ["Ana", "Bo"], {"judgments_per_item": 2, **settings})
    return {name: answer(project, name) for name in ("Ana", "Bo")}


# The points of s1: the shared mistranslation, Ana's spelling, Bo's grammar on the same word, and Bo's Critical.
DECISIONS = [
    {"number": 2, "action": "accept"},
    {"number": 3, "action": "reject", "reason": "Ana is right, and VENDOR's spelling is wrong"},
    {"number": 4, "action": "change", "severity": "minor", "reason": "Only blunt"},
    {"action": "add", "text": "fünf", "type": "Wrong term", "severity": "Minor", "reason": "See the glossary"},
]
BEFORE, AFTER = 100 * (1 - (18.5 + 0.5) / 50), 100 * (1 - (8 + 0.5) / 50)


def score(project, campaign="c", **options):
    return round(project.report(campaign, **options)["score"].iloc[0], 9)
