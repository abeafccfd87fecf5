"""Optional sign-in for the team through an OpenID Connect provider. It admits invited addresses only."""

import logging
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from evalcore.errors import EvalcoreError, InvalidInput, NotAllowed
from evalcore.web import auth
from evalcore.web.entrance import rates
from evalcore.web.entrance.replies import message_page, set_cookie
from evalcore.web.state import public_url, served

_SETTINGS = [f"EVALCORE_OIDC_{name}" for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")]


@cache
def provider() -> Any | None:
    issuer, client_id, secret = values = [os.environ.get(name, "") for name in _SETTINGS]
    if not any(values):
        return None
    if not all(values):
        raise InvalidInput(f"Signing in through OIDC needs all of {', '.join(_SETTINGS)}.")
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
    )


def _client(request: Request) -> Any:
    if provider() is None:
        raise NotAllowed("This server has no work account sign-in. Open your personal link.")
    rates.spend(rates.PROVIDER_VISITS, rates.address(request))
    return provider()


async def leave(request: Request) -> Response:
    """Authlib keeps the state, nonce and PKCE verifier in the signed cookie of Streamlit's session middleware."""
    try:
        redirect: Response = await _client(request).authorize_redirect(request, f"{public_url()}/oidc-callback")
    except Exception as error:
        return _refused(error)
    return redirect


async def come_back(request: Request) -> Response:
    try:
        client = _client(request)
        token = await client.authorize_access_token(request)
        claims = token["userinfo"]
        if "email" not in claims:  # the standard lets a provider leave it out of the ID token
            claims = await client.userinfo(token=token)
        if not _is_confirmed(claims) or claims["sub"] != token["userinfo"]["sub"]:
            logging.getLogger(__name__).warning(
                "Sign-in through OIDC needs the claims email and email_verified. For Microsoft Entra, add the optional "
                "claims email and xms_edov to the ID token. The provider sent: %s",
                ", ".join(sorted(claims)),
            )
            raise NotAllowed("Your provider has not confirmed your email address. Open your personal link instead.")
        cookie, _ = await run_in_threadpool(served().sign_in_member, claims["email"])
    except Exception as error:
        return _refused(error)
    return set_cookie(request, RedirectResponse("./", 303), auth.STAFF_COOKIE, cookie)


def _is_confirmed(claims: Mapping[str, Any]) -> bool:
    """Microsoft Entra sends no `email_verified`. Its `xms_edov` says that the address's domain belongs to the account's
    organisation. Some providers send these flags as text.
    """
    flag = claims.get("email_verified", claims.get("xms_edov"))
    return bool(claims.get("email")) and str(flag).lower() in ("true", "1")


def _refused(error: Exception) -> Response:
    if isinstance(error, EvalcoreError):
        return message_page(str(error), 403)
    logging.getLogger(__name__).warning("Sign-in through OIDC failed: %r", error)
    return message_page(
        "Signing in with your work account did not succeed. Try again, or open your personal link.", 403
    )
