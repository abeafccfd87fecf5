"""The routes behind the annotation screen."""

from starlette.routing import BaseRoute

ROUTES: list[BaseRoute] = []
