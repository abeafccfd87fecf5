"""How far each evaluator can be trusted."""

from evalcore.web import auth
from evalcore.web.oversight.evaluators import show_evaluators
from evalcore.web.widgets import heading, live, pick_campaign

project = auth.require("manager", "viewer")
heading(
    "Evaluators",
    "Who is strict, who is careless, and how far they agree. Only a manager excludes anyone, under Review.",
)
campaign = pick_campaign(project)
live(lambda: show_evaluators(auth.require("manager", "viewer"), campaign), every=10)
