"""What a judge answers, and the ways in which an answer can be of no use."""

import json
import re
from dataclasses import dataclass

from evalcore.protocols.base import Json

REFUSED = "refused"
CUT_OFF = "cut off"
REJECTED = "request rejected"  # by the endpoint, before the model saw it. It costs nothing, so it is tried again
MALFORMED = "not in the form asked for"
NOT_IN_TEXT = "span not in the text"
UNKNOWN_CATEGORY = "unknown category"
OFF_SCALE = "off the scale"

LONGEST_REPLY = 200_000
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    request: str
    text: str
    problem: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class Unusable(Exception):
    def __init__(self, problem: str, detail: str = "") -> None:
        super().__init__(problem, detail)
        self.problem, self.detail = problem, detail


def as_object(reply: Reply) -> Json:
    """The reply's JSON object, which may stand in a code fence or a sentence.

    Two objects are refused: one of them could be quoted from an output that tries to score itself.
    """
    if reply.problem:
        raise Unusable(reply.problem)
    text = _THOUGHTS.sub("", reply.text)
    try:
        found: Json = json.loads(text[text.index("{") : text.rindex("}") + 1])
        json.dumps(found, ensure_ascii=False).encode()  # JSON can spell half of a character, which cannot be stored
    except (ValueError, RecursionError):
        raise Unusable(MALFORMED, "It does not hold exactly one JSON object.") from None
    return found
