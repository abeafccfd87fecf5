from evalcore.web import auth, url, widgets
from evalcore.web.automatic import agreement, beside, by_dataset, scores

project = auth.require("manager", "viewer")
widgets.heading(
    "Automatic metrics", "See each model's BLEU, chrF, TER and imported metrics, and how well they agree with people."
)

VIEWS = {
    "Scores": scores.show,
    "By dataset": by_dataset.show,
    "Agreement with people": agreement.show,
    "Side by side": beside.show,
}
with widgets.explained():
    url.tabs(VIEWS, project)
