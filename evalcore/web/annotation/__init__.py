"""The evaluators' screen: its routes, and the browser code that they serve."""

from evalcore.web.annotation.assets import interface_strings
from evalcore.web.annotation.component import preview, screen

__all__ = ["interface_strings", "preview", "screen"]
