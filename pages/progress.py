"""How far the work has come, live."""

from evalcore.web import auth
from evalcore.web.oversight import progress
from evalcore.web.widgets import heading, live, open_tab, pick_campaign

project = auth.require("manager", "viewer")
heading("Progress", "How much is done, and when it should end. This page keeps itself up to date.")
campaign = pick_campaign(project)


def show() -> None:
    auth.require("manager", "viewer")
    open_tab(
        {
            "This campaign": lambda: progress.show_campaign(project, campaign),
            "All campaigns": lambda: progress.show_all(project),
            "Levels": lambda: progress.show_levels(project),
            "Time sheet": lambda: progress.show_timesheet(project, campaign),
        }
    )


live(show)
