"""The judgments behind any figure."""

from evalcore.web import auth
from evalcore.web.results import judgments
from evalcore.web.results.view import choose
from evalcore.web.widgets import explained, heading

project = auth.require("manager", "viewer")
heading("Judgments", "What each evaluator said about each output.")
view = choose(project, drilling=True)
with explained():
    judgments.show(view)
