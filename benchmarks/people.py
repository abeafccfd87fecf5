"""A crowd arriving from one address, and the operations on a person in a large database."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from benchmarks import rounds
from benchmarks.timing import milliseconds, p50_p95, table
from evalcore import Project
from tests.serving import Server, token_of

JOINERS, AT_ONCE = 300, 8


def _crowd(options):
    with Server(options.scratch / f"{uuid4()}.duckdb") as server, server.project() as project:
        project.import_frame(rounds.texts(1000, 4), "texts", "de-en")
        project.create_campaign("crowd", ["texts"], "da", 0, {"assignment": "pool", "join_limit": JOINERS})
        token = token_of(project.open_link("crowd"))

        def join(number):
            arrival = {"token": token, "participant": f"worker-{number}"}
            with server.client() as client:
                client.post("/api/join", json=arrival)
                return milliseconds(lambda: client.post("/api/join", json=arrival | {"start": True}))

        with ThreadPoolExecutor(AT_ONCE) as pool:
            times = list(pool.map(join, range(JOINERS)))
        row = (JOINERS, len(project.timesheet("crowd")), *p50_p95(times))
    table(f"Joining from one address, {AT_ONCE} at once", [row], ["Came", "Got in", "p50, ms", "p95, ms"])


def _operations(options, judgments):
    with Project(rounds.built(options, rounds.USUAL, judgments)) as project:
        project.campaigns()
        steps = {
            "list the people": project.people,
            "one person's history": lambda: project.person_history("evaluator-3"),
            "time sheet": lambda: project.timesheet(rounds.CAMPAIGN),
            "rename": lambda: project.update_person("evaluator-3", name="Ana"),
            "stand down": lambda: project.stand_down("Ana"),
            "bring back": lambda: project.bring_back("Ana"),
            "erase": lambda: project.erase_person("Ana"),
        }
        return {name: milliseconds(step) for name, step in steps.items()}


def run(options):
    _crowd(options)
    sizes = {f"{size:,}": _operations(options, size) for size in options.sizes}
    rows = [(name, *(times[name] for times in sizes.values())) for name in next(iter(sizes.values()))]
    table("People, by judgments stored, ms", rows, ["Operation", *sizes])
