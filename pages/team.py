"""Who may see and run campaigns, what they have changed, and the backups."""

from evalcore.web import admin, auth
from evalcore.web.widgets import heading, open_tab

project = auth.require("manager")
heading("Team and backups", "Decide who can run campaigns or read results, and see that the work is safe.")
open_tab({"Team": admin.show_team, "Backups": admin.show_backups, "Activity": admin.show_activity}, project)
