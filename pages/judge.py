from evalcore.web import auth, url, widgets
from evalcore.web.judge import audit, running

project = auth.require("manager", "viewer")
widgets.heading("Model judge", "Have a language model judge a campaign, and check it against people's judgments.")
campaign = widgets.pick_campaign(project, lambda found: found[~found["model_labelled"]])

sections = {"Can it be trusted?": lambda name: audit.show(project, name)}
if (identity := auth.staff()) and identity.role == "manager":
    sections = {"Run a judge": lambda name: running.show(project, name)} | sections
url.tabs(sections, campaign)
