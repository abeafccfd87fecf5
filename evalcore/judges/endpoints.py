"""Which addresses texts may be sent to, and which of them get the key."""

import ipaddress
import os
from contextlib import suppress

import httpx

from evalcore.errors import InvalidInput

KEY, KEY_HOME = "OPENAI_API_KEY", "OPENAI_BASE_URL"
# Where a key belongs if nothing says otherwise. Nothing is sent there unless a manager names it.
_ISSUER = "https://api.openai.com/v1"


def checked(endpoint: str) -> str:
    """In one spelling. The message never repeats the address, in which someone may have pasted a key."""
    try:
        url = httpx.URL(endpoint.strip())
    except (httpx.InvalidURL, ValueError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535 or len(endpoint) > 500:
        raise InvalidInput("Give the endpoint as a whole address, like http://localhost:8080/v1.")
    if url.userinfo or url.query or url.fragment:
        raise InvalidInput(f"The endpoint's address is stored, so it takes no password or query. Put a key in {KEY}.")
    return str(url).rstrip("/?#").removesuffix("/chat/completions")


def key_for(endpoint: str, *, own: bool) -> str | None:
    """The key of this process's environment, if it may go to this endpoint.

    `own` says that the environment is the caller's. A server's key is not its managers' to redirect, so it goes only
    to the endpoint that it was set up with. So does any key that would cross a network unencrypted.
    """
    key, url = os.environ.get(KEY, "").strip(), httpx.URL(endpoint)
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput(f"{KEY} holds a character that no key has. Copy it again.")
    with suppress(InvalidInput):
        if endpoint == checked(os.environ.get(KEY_HOME) or _ISSUER):
            return key or None
    return key if key and own and (url.scheme == "https" or _is_loopback(url.host)) else None


def about_key(endpoint: str, *, own: bool) -> str:
    if key_for(endpoint, own=own):
        return f"The key in {KEY} is sent with each request."
    where = "" if own else " on the server"
    if not os.environ.get(KEY, "").strip():
        return f"No key is sent, as {KEY} is not set{where}."
    return f"No key is sent. To use the one in {KEY} with this endpoint, set {KEY_HOME} to its address{where}."


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
