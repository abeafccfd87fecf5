"""Sends requests through the official client, a few at a time and no faster than the endpoint allows."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import openai

from evalcore.errors import EvalcoreError
from evalcore.judges.replies import CUT_OFF, LONGEST_REPLY, REFUSED, REJECTED, Reply
from evalcore.protocols.base import Json

_RETRIES = 6
_REPLY_SECONDS = 600
_GRACE_SECONDS = 60  # for replies that are paid for and on their way when a run is stopped
_MOST_REJECTED_IN_A_ROW = 20
# The client adds credentials of its own from the environment. An endpoint that is not due the key gets only these.
_PLAIN_HEADERS = {
    "host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent",
    "x-stainless-raw-response",  # the client's note to itself
}  # fmt: skip


class EndpointFailure(EvalcoreError):
    """The run cannot go on. Its replies so far are kept."""


class _Stopped(openai.OpenAIError):
    """The client lets its own kind of error through without trying again."""


class Sender:
    def __init__(
        self, endpoint: str, key: str | None, model: str, prompt: str, schema: Json,
        *, per_minute: int | None, options: Mapping[str, Any],
    ) -> None:  # fmt: skip
        self._key, self._model, self._prompt = key, model, prompt
        form = {"type": "json_schema", "json_schema": {"name": "judgment", "strict": True, "schema": schema}}
        self._defaults = {"temperature": 0, "response_format": form}
        self._options = dict(options)
        self._gap, self._next, self._paused_until = 60 / per_minute if per_minute else 0, 0.0, 0.0
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._due: Iterator[tuple[str, str]] = iter(())
        self._arrived: SimpleQueue[Reply] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._on_the_wire: set[threading.Thread] = set()
        self._rejected = 0
        self.failure: BaseException | None = None
        # A redirect would take the texts to an address that nobody chose, and so would a proxy of plain HTTP.
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=endpoint.startswith("https"), event_hooks={"request": [self._before]}
        )
        self._client = openai.OpenAI(
            base_url=endpoint, api_key=key or "none", http_client=http, max_retries=_RETRIES, on_retry=self._retrying,
            timeout=openai.Timeout(_REPLY_SECONDS, connect=10),
        )  # fmt: skip
        self._create = self._client.chat.completions.with_raw_response.create

    def start(self, requests: Iterable[tuple[str, str]], parallel: int) -> None:
        self._due = iter(list(requests))
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(parallel)]
        for thread in self._threads:
            thread.start()

    @property
    def is_running(self) -> bool:
        return not self._stopping.is_set() and any(thread.is_alive() for thread in self._threads)

    @property
    def pause(self) -> float:
        """The seconds for which the endpoint has asked to be left alone."""
        return max(0, self._paused_until - time.monotonic())

    def replies(self, wait: float = 0) -> list[Reply]:
        """Those that have come since the last call."""
        found: list[Reply] = []
        with suppress(Empty):
            while True:
                found.append(self._arrived.get(timeout=0 if found else wait))
        return found

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        while self._on_the_wire and time.monotonic() < deadline:
            time.sleep(0.02)
        self._client.close()

    def _work(self) -> None:
        try:
            for request in self._due:  # each goes to one thread
                self._arrived.put(self._ask(*request))
                self._on_the_wire.discard(threading.current_thread())
        except _Stopped:
            pass
        except Exception as error:
            if not self._stopping.is_set():
                self.failure = self._explained(error)
            self._stopping.set()
        finally:
            self._on_the_wire.discard(threading.current_thread())

    def _before(self, request: Any) -> None:
        """Every attempt waits its turn here, so that one thread's rate limit holds back them all."""
        while True:
            with self._lock:
                wait = max(self._next, self._paused_until) - time.monotonic()
                if wait <= 0:
                    self._next = time.monotonic() + self._gap
                    self._on_the_wire.add(threading.current_thread())
            if self._stopping.wait(max(0, wait)):
                raise _Stopped
            if wait <= 0:
                break
        for name in () if self._key else set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]

    def _retrying(self, event: Any) -> None:
        self._on_the_wire.discard(threading.current_thread())
        if event.status_code == 429:
            self._paused_until = max(self._paused_until, time.monotonic() + event.planned_delay)

    def _ask(self, request: str, texts: str) -> Reply:
        defaults = self._defaults
        body = {name: value for name, value in (defaults | self._options).items() if value is not None}
        try:
            response = self._create(
                model=self._model,
                messages=[{"role": "system", "content": self._prompt}, {"role": "user", "content": texts}],
                extra_body=body,
            )
        except openai.APIStatusError as error:
            if error.status_code not in (400, 413, 422):
                raise
            # Reasoning models take no temperature, and some endpoints no schema. The prompt does without both.
            if unwanted := {name for name in defaults.keys() - self._options.keys() if name in str(error)}:
                self._defaults = {name: value for name, value in self._defaults.items() if name not in unwanted}
                return self._ask(request, texts)
            self._rejected += 1
            if self._rejected >= _MOST_REJECTED_IN_A_ROW:
                raise
            return Reply(request, self._said(error), REJECTED)
        self._rejected = 0
        return self._read(request, response.http_response)

    def _read(self, request: str, response: Any) -> Reply:
        try:
            body = response.json()
            choice, usage = body["choices"][0], body.get("usage") or {}
            content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
            tokens = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise EndpointFailure("The endpoint's answer is not a chat completion. Check its address.") from None
        if isinstance(content, list):  # the answer, among a model's thoughts
            content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        text, ending = str(refusal or content or ""), choice.get("finish_reason")
        refused, cut = refusal or ending == "content_filter", ending == "length" or len(text) > LONGEST_REPLY
        used = (count if isinstance(count, int) and 0 <= count < 2**31 else None for count in tokens)
        problem = REFUSED if refused else CUT_OFF if cut else None
        return Reply(request, self._cleaned(text)[:LONGEST_REPLY], problem, *used)

    def _cleaned(self, text: str) -> str:
        """Some endpoints repeat the key. One of a few letters is a placeholder, which a reply may hold by chance."""
        text = text.replace(self._key, "(the key)") if self._key and len(self._key) >= 8 else text
        return text.encode(errors="replace").decode()

    def _said(self, error: openai.APIStatusError) -> str:
        message = error.body.get("message") if isinstance(error.body, dict) else None
        return self._cleaned(str(message or ""))[:500]

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, openai.APIConnectionError):
            return EndpointFailure("The endpoint could not be reached, or did not answer in time.")
        if not isinstance(error, openai.APIStatusError):
            return error
        status = error.status_code
        if status in (401, 403):  # what it says may quote a part of the key
            return EndpointFailure(f"The endpoint refused {'the key' if self._key else 'a request without a key'}.")
        if status < 400:
            return EndpointFailure("The endpoint redirects to another address, which is never followed.")
        meaning = {
            404: "The endpoint does not know this model or this address, which usually ends in /v1",
            429: "The endpoint's rate limit or quota is used up",
        }.get(status, "The endpoint keeps failing" if status >= 500 else "The endpoint rejects the requests")
        return EndpointFailure(f"{meaning} (HTTP {status}). {self._said(error)}".strip())
