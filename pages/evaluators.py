"""How far each evaluator can be trusted."""

from evalcore.web import auth
from evalcore.web.live import live
from evalcore.web.oversight.evaluators import show_evaluators
from evalcore.web.widgets import heading, pick_campaign

project = auth.require("manager", "viewer")
heading(
    "Evaluators",
    "See how far the evaluators agree, and who is strict or careless. A flag excludes nobody: a manager decides that "
    "on the Review page.",
)
campaign = pick_campaign(project)
live(lambda: show_evaluators(auth.require("manager", "viewer"), campaign), every=10)
