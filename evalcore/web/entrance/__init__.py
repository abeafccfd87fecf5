"""The ways in and out: personal links, a crowd's open link, and an identity provider."""

from starlette.routing import Route

from evalcore.web.entrance import joining, oidc, replies, signing

ROUTES = [
    Route("/signin", replies.page),
    Route("/join", replies.page),
    Route("/api/signin", signing.sign_in, methods=["POST"]),
    Route("/api/signout", signing.sign_out, methods=["POST"]),
    Route("/api/join", joining.join, methods=["POST"]),
    Route("/api/entrance.{kind}", replies.asset),
    Route("/oidc", oidc.leave),
    Route("/oidc-callback", oidc.come_back),
]
