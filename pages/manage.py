"""A campaign's links, and every change that can be made to it while it runs."""

from evalcore.web import auth
from evalcore.web.setup import changes
from evalcore.web.setup.links import show_links
from evalcore.web.widgets import heading, open_tab, pick_campaign

project = auth.require("manager")
heading("Links and settings", "Send out the links, and change a campaign while it runs.")
campaign = pick_campaign(project)
about = project.campaigns().set_index("campaign").loc[campaign]

changes.change_state(project, campaign, str(about["state"]), is_imported=bool(about["imported"]))
if about["imported"]:
    changes.change_settings(project, campaign)
else:
    tabs = {
        "Links": show_links,
        "People": changes.change_people,
        "Segments and models": changes.change_texts,
        "Settings": changes.change_settings,
        "History": changes.show_history,
    }
    open_tab(tabs, project, campaign)
