"""The demo: its texts, and simulated evaluators."""

from evalcore.demo.rounds import prepare

__all__ = ["prepare"]
