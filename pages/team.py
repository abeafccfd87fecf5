"""Who may see and run campaigns, what they have changed, and the backups."""

from evalcore.web import admin, auth, tokens
from evalcore.web.people.directory import show_people
from evalcore.web.people.members import show_team
from evalcore.web.widgets import heading, open_tab

project = auth.require("manager")
heading("Team and backups", "Decide who can run campaigns or read results, and see that the work is safe.")
open_tab(
    {
        "Team": show_team,
        "People": show_people,
        "API tokens": tokens.show_tokens,
        "Backups": admin.show_backups,
        "Activity": admin.show_activity,
    },
    project,
)
