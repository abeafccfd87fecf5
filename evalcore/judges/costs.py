"""What a run would send and cost, worked out without contacting the endpoint."""

from dataclasses import dataclass

from evalcore.errors import InvalidInput
from evalcore.judges import endpoints
from evalcore.judges.work import Work, checked_model
from evalcore.numbers import counted
from evalcore.store.database import Store
from evalcore.store.records import load_campaign

_BYTES_A_TOKEN = 3.5


@dataclass(frozen=True)
class Cost:
    """An item is an output, or a pair of them. Tokens are `measured` once the judge has reported some."""

    endpoint: str
    items: int
    sending: int
    requests: int
    input_tokens: int
    output_tokens: int
    measured: bool
    price: float | None
    prompt: str
    example: str

    def __str__(self) -> str:
        if not self.requests:
            return f"Nothing is left to send: all {counted(self.items, 'item')} have been answered."
        price = "" if self.price is None else f" At your prices that costs about {money(self.price)}."
        basis = "going by this judge's earlier replies" if self.measured else "and more if the model reasons first"
        return (
            f"This sends {counted(self.requests, 'request')} to {self.endpoint}, for {self.sending:,} of the "
            f"campaign's {counted(self.items, 'item')}. That is about {self.input_tokens:,} input tokens and "
            f"{self.output_tokens:,} output tokens, {basis}.{price}"
        )


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 0.1 or not amount else f"{amount:.4f}"


def judge_cost(
    store: Store, campaign: str, endpoint: str, model: str, limit: int | None = None,
    *, retry: bool = False, input_price: float | None = None, output_price: float | None = None,
) -> Cost:  # fmt: skip
    """What `judge` would send. Prices are for a million tokens, in any currency. No text leaves."""
    prices = [price for price in (input_price, output_price) if price is not None]
    if len(prices) == 1 or not all(0 <= price < 1e9 for price in prices):
        raise InvalidInput("Give both prices, for a million input tokens and a million output tokens, as 0 or more.")
    endpoint = endpoints.checked(endpoint)
    with store.read() as db:
        work = Work(db, load_campaign(db, campaign), endpoint, checked_model(model))
    due, overhead = work.due(limit, retry), len(work.prompt.encode())
    sizes = {one.key: overhead + len(one.texts.encode()) for case in work.cases for one in case.requests}
    known = [reply for reply in work.replies.values() if reply.input_tokens and reply.request in sizes]
    per_byte, per_reply = 1 / _BYTES_A_TOKEN, float(work.rubric.reply_tokens)
    if known:
        per_byte = sum(reply.input_tokens or 0 for reply in known) / sum(sizes[reply.request] for reply in known)
        per_reply = sum(reply.output_tokens or 0 for reply in known) / len(known)
    requests = [request for wanted in due for request in wanted]
    tokens = round(per_byte * sum(sizes[request.key] for request in requests)), round(per_reply * len(requests))
    price = (tokens[0] * prices[0] + tokens[1] * prices[1]) / 1e6 if prices else None
    example = next((one.texts for one in (*requests[:1], *work.cases[0].requests)), "")
    counts = len(work.cases), len(due), len(requests)
    return Cost(endpoint, *counts, *tokens, bool(known), price, work.prompt, example)
