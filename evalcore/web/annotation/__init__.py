"""The evaluators' screen: its page and routes, and the browser code that they serve."""

from evalcore.web.annotation.component import preview, screen
from evalcore.web.annotation.wording import entrance_wording, interface_strings

__all__ = ["entrance_wording", "interface_strings", "preview", "screen"]
