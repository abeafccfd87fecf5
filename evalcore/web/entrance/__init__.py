"""The ways in and out: personal links, a crowd's open link, and an identity provider."""

from evalcore.web import watching
from evalcore.web.entrance import joining, oidc, replies, signing
from evalcore.web.routing import Route, Who

ROUTES = [
    Route("/signin", replies.page, Who.ANYONE),
    Route("/join", replies.page, Who.ANYONE),
    Route("/api/signin", signing.sign_in, Who.ANYONE, ["POST"]),
    Route("/api/signout", signing.sign_out, Who.ANYONE, ["POST"]),
    Route("/api/join", joining.join, Who.ANYONE, ["POST"]),
    Route("/api/access", watching.access, Who.ANYONE),
    Route("/oidc", oidc.leave, Who.ANYONE),
    Route("/oidc-callback", oidc.come_back, Who.ANYONE),
]
