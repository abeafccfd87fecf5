"""The database's side of a run: handing out the requests, keeping the replies, and making labels of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.exchange.storing import ONE_AT_A_TIME
from evalcore.judges import endpoints
from evalcore.judges.labels import Labels
from evalcore.judges.replies import Reply, Unusable
from evalcore.judges.work import Work, checked_model
from evalcore.numbers import counted
from evalcore.protocols.base import Json
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, now

_SHOWN_OF_A_REPLY = 2000


@dataclass(frozen=True)
class Run:
    id: int
    model: str
    prompt: str
    schema: Json
    requests: pd.DataFrame  # key and texts


@dataclass(frozen=True)
class Judged:
    """Where a judge stands with a campaign, over all its runs. An item is an output, or a pair of them."""

    labels: str | None  # the campaign that holds them
    items: int
    labelled: int
    unusable: dict[str, int]  # items, by what was wrong with the reply
    input_tokens: int
    output_tokens: int

    def __str__(self) -> str:
        failed = sum(self.unusable.values())
        sentences = [f"{self.labelled:,} of {counted(self.items, 'item')} are model-labelled"]
        sentences[0] += f", in the campaign '{self.labels}'" if self.labels else ""
        if failed:
            reasons = listing(f"{problem}: {number:,}" for problem, number in self.unusable.items())
            sentences.append(f"{counted(failed, 'item')} got no label, as the reply could not be used ({reasons})")
        if left := self.items - self.labelled - failed:
            sentences.append(f"{left:,} {'is' if left == 1 else 'are'} still to be sent")
        if self.input_tokens:
            sentences.append(f"So far it has used {self.input_tokens:,} input and {self.output_tokens:,} output tokens")
        return ". ".join(sentences) + "."


def start_judge(
    store: Store, campaign: str, endpoint: str, model: str, limit: int | None = None, *, retry: bool = False
) -> Run:
    """The first step of `judge`: the requests to send. An earlier run of the same judge stops at its next reply."""
    endpoint, model = endpoints.checked(endpoint), checked_model(model)
    with store.read() as db:
        work = Work(db, load_campaign(db, campaign), endpoint, model)
    requests = pd.DataFrame([one for due in work.due(limit, retry) for one in due], columns=["key", "texts"])

    def begin(db: Session) -> int:
        (run,) = db.new_ids(1)
        judge = {"campaign_id": work.campaign.id, "signature": work.signature}
        query = """UPDATE judges SET runs = list_append(runs, $run)
                   WHERE campaign_id = $campaign_id AND signature = $signature"""
        if not db.value(query, run=run, **judge):
            named = {"endpoint": endpoint, "model": model, "prompt": work.prompt}
            db.insert("judges", [judge | named | {"runs": [run]}])
        return run

    return Run(store.write(begin), model, work.prompt, work.rubric.schema(), requests)


def _judge_of(db: Session, run: int) -> tuple[int, str, str, str, int | None, bool]:
    query = "SELECT campaign_id, signature, endpoint, model, import_id, runs[-1] = $run FROM judges WHERE $run IN runs"
    found = db.rows(query, run=run)
    if not found:
        raise NotFound("This judge's labels or its campaign were removed while it ran.")
    return found[0]


def keep_judge_replies(store: Store, run: int, replies: Sequence[Reply]) -> bool:
    """A step of `judge`. Returns whether the run should go on, which it should not once a later one has begun."""
    with store.read() as db:
        campaign_id, signature, *_, is_latest = _judge_of(db, run)
    whose = {"campaign_id": campaign_id, "signature": signature, "received_at": now()}
    # Grouped, because replies are no edit that should unsettle the campaigns in progress.
    store.write_grouped(_insert, [asdict(reply) | whose for reply in replies], None).result()
    return is_latest


def _insert(db: Session, batches: Sequence[list[Json]]) -> list[None]:
    db.insert("judge_replies", [row for rows in batches for row in rows])
    return [None] * len(batches)


def finish_judge(store: Store, run: int) -> Judged:
    """The last step of `judge`: turns the replies into labels, and lists those that cannot be used."""
    with ONE_AT_A_TIME:
        with store.read() as db:
            campaign_id, signature, endpoint, model, import_id, _ = _judge_of(db, run)
            work = Work(db, load_campaign(db, campaign_id), endpoint, model)
            if work.signature != signature:
                raise InvalidInput("The campaign's instructions or scheme changed during the run. Start it again.")
            labels = Labels(db, work, model, import_id)
        problems = _label(work, labels)
        labels.seal()

        def write(db: Session) -> Judged:
            whose, judge = "campaign_id = ? AND signature = ?", (campaign_id, signature)
            stored = labels.insert(db)
            db.run(f"UPDATE judges SET import_id = ? WHERE {whose}", stored, *judge)
            db.run(f"DELETE FROM judge_problems WHERE {whose}", *judge)
            db.insert(
                "judge_problems", [row | {"campaign_id": campaign_id, "signature": signature} for row in problems]
            )
            query = "SELECT coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0) FROM judge_replies"
            done = sum((case.segment_id, case.models) in labels.labelled for case in work.cases)
            unusable = dict(Counter(row["problem"] for row in problems).most_common())
            name = labels.campaign.name if stored else None
            return Judged(name, len(work.cases), done, unusable, *db.rows(f"{query} WHERE {whose}", *judge)[0])

        return store.write(write)


def _label(work: Work, labels: Labels) -> list[Json]:
    """A pair is labelled in both orders or in neither, or a liking for one position would pass for a preference."""
    problems = []
    for case in work.cases:
        if (case.segment_id, case.models) in labels.labelled or not work.is_answered(case):
            continue
        answers = []
        try:
            for order in range(len(case.items)):
                answers.append(work.answers(case, order))
            labels.add(case, answers)
        except Unusable as error:
            reply = work.replies[case.requests[len(answers)].key].text[:_SHOWN_OF_A_REPLY]
            found = {"problem": error.problem, "detail": error.detail, "reply": reply}
            problems.append({"segment_id": case.segment_id, "models": " and ".join(case.models)} | found)
    return problems


def judge_runs(store: Store, campaign: str) -> pd.DataFrame:
    """The models that have been asked to judge a campaign, latest first, with what each has labelled and used."""
    with store.read() as db:
        return db.frame(
            """SELECT model AS judge, endpoint, c.name AS labels,
                      (SELECT count(*) FROM tasks WHERE import_id = j.import_id) AS labelled,
                      (SELECT count(*) FROM judge_problems p
                       WHERE p.campaign_id = j.campaign_id AND p.signature = j.signature) AS unusable,
                      coalesce(input_tokens, 0) AS input_tokens, coalesce(output_tokens, 0) AS output_tokens, prompt
               FROM judges j
               LEFT JOIN campaigns c USING (import_id)
               LEFT JOIN (SELECT campaign_id, signature, sum(input_tokens)::BIGINT AS input_tokens,
                                 sum(output_tokens)::BIGINT AS output_tokens
                          FROM judge_replies GROUP BY ALL) USING (campaign_id, signature)
               WHERE j.campaign_id = ? ORDER BY runs[-1] DESC""",
            load_campaign(db, campaign).id,
        )


def judge_problems(store: Store, campaign: str) -> pd.DataFrame:
    """Every item that a judge left without a label, with the reason and the start of its reply."""
    with store.read() as db:
        return db.frame(
            """SELECT j.model AS judge, d.name AS dataset, s.name AS segment, models AS model, problem, detail, reply
               FROM judge_problems p JOIN judges j USING (campaign_id, signature)
               JOIN segments s ON s.id = p.segment_id JOIN datasets d ON d.id = s.dataset_id
               WHERE campaign_id = ? ORDER BY runs[-1] DESC, s.id, models""",
            load_campaign(db, campaign).id,
        )
