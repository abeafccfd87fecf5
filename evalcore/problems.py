"""Pydantic's reports of invalid values, in the words of someone who is filling in a form."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

# By the type of the error. The blanks are filled from its context.
_WORDS = {
    "missing": "must be filled in",
    "missing_argument": "must be given",
    "extra_forbidden": "is not known here; check its spelling",
    "unexpected_keyword_argument": "is not known here; check its spelling",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "finite_number": "must be an ordinary number",
    "string_too_short": "must be filled in",
    "string_too_long": "can have at most {max_length} characters",
    "string_pattern_mismatch": "holds a character that is not allowed here",
    "too_short": "has too few entries: it needs {min_length}",
    "too_long": "has too many entries: it can have {max_length}",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "json_invalid": "is not valid JSON",
}
# By the first word of the type, as in `int_parsing` and `int_type`.
_KINDS = {
    "int": "a whole number", "float": "a number", "bool": "true or false", "string": "text", "list": "a list",
    "tuple": "a list", "sequence": "a list", "dict": "a table of names and values", "date": "a date",
    "mapping": "a table of names and values", "model": "a table of names and values", "path": "the path of a file",
}  # fmt: skip


def sentence(subject: str, problem: "ErrorDetails") -> str:
    """What is wrong with the value that `subject` names, without a full stop."""
    kind, context = problem["type"], problem.get("ctx", {})
    if kind in ("value_error", "assertion_error"):  # one of our own validators has said it
        return ": ".join(filter(None, [subject, str(context["error"]).removesuffix(".")]))
    if kind == "string_too_short" and context["min_length"] > 1:
        wrong = f"needs at least {context['min_length']} characters"
    elif kind in _WORDS:
        spelt = {name: f"{one:,.15g}" if isinstance(one, int | float) else one for name, one in context.items()}
        wrong = _WORDS[kind].format_map(spelt)
    elif problem["input"] is None:
        wrong = _WORDS["missing"]
    else:
        wrong = f"must be {_KINDS.get(kind.partition('_')[0], 'another kind of value')}"
    return f"{subject or 'it'} {wrong}"
