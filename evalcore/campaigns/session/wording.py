"""Marks the server's messages to evaluators, so that a campaign's `wording` can translate them."""

MESSAGES: list[str] = []


def translatable(message: str) -> str:
    """Lists a message for translators, and returns it. Call it at the top level of a module."""
    MESSAGES.append(message)
    return message
