"""One run of a judge. It happens in the caller's process, so that a key never travels to an Evalcore server."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from evalcore.errors import EvalcoreError, InvalidInput
from evalcore.judges import endpoints
from evalcore.judges.api import JudgeOperations
from evalcore.judges.replies import Reply
from evalcore.judges.runs import Judged, Run
from evalcore.store import cancelling
from evalcore.store.operation import Progress

MOST_PARALLEL = 64
_KEPT_TOGETHER = 10  # which stays under the API's limit on a call's size
_OWN_FIELDS = {"model", "messages", "stream", "n"}


@dataclass(frozen=True)
class Sending:
    own_key: bool  # whether this process's environment is the caller's
    parallel: int
    per_minute: int | None
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not 1 <= self.parallel <= MOST_PARALLEL or (self.per_minute is not None and self.per_minute < 1):
            raise InvalidInput(f"Send 1 to {MOST_PARALLEL} requests at a time, and at least one a minute.")
        if own := _OWN_FIELDS.intersection(self.options):
            raise InvalidInput(f"'{min(own)}' cannot be set as an option.")


def run_judge(
    project: JudgeOperations, campaign: str, endpoint: str, model: str, limit: int | None, retry: bool,
    sending: Sending, progress: Progress,
) -> Judged:  # fmt: skip
    endpoint = endpoints.checked(endpoint)
    key = endpoints.key_for(endpoint, own=sending.own_key)
    run = project.start_judge(campaign, endpoint, model, limit, retry=retry)
    failure = None
    try:
        if len(run.requests):
            failure = _send(project, run, endpoint, key, sending, progress)
    finally:  # also when it is cancelled
        judged = project.finish_judge(run.id)
    if isinstance(failure, EvalcoreError):
        raise type(failure)(f"{failure} {judged} Start it again to carry on.")
    if failure:
        raise failure
    return judged


def _send(
    project: JudgeOperations, run: Run, endpoint: str, key: str | None, sending: Sending, progress: Progress
) -> BaseException | None:
    from evalcore.judges.sending import EndpointFailure, Sender  # the client takes a second to load

    sender = Sender(
        endpoint, key, run.model, run.prompt, run.schema, per_minute=sending.per_minute, options=sending.options
    )
    done, total, is_latest = 0, len(run.requests), True
    unsaved: list[Reply] = []

    def keep(wait: float) -> None:
        nonlocal done, is_latest
        unsaved.extend(sender.replies(wait))
        while batch := unsaved[:_KEPT_TOGETHER]:
            is_latest = project.keep_judge_replies(run.id, batch)
            del unsaved[: len(batch)]
            done += len(batch)

    try:
        progress(0, f"Sending {total:,} requests")
        sender.start(zip(run.requests["key"], run.requests["texts"], strict=True), min(sending.parallel, total))
        while is_latest and done < total and sender.is_running:
            keep(0.25)
            cancelling.check()
            waiting = f" The endpoint's rate limit asks for a pause of {ceil(sender.pause)} s." * (sender.pause > 0)
            progress(done / total, f"{done:,} of {total:,} requests are answered.{waiting}")
    finally:
        sender.stop()
        keep(0)
    return sender.failure or (None if is_latest else EndpointFailure("Another run of this judge has taken over."))
