"""The decisions that only a manager can make."""

from evalcore.store.adjudications import decidable
from evalcore.web import auth, url
from evalcore.web.oversight import queues
from evalcore.web.oversight.adjudication import adjudicate
from evalcore.web.oversight.admissions import show_admissions
from evalcore.web.oversight.exclusions import show_exclusions
from evalcore.web.widgets import heading, pick_campaign

project = auth.require("manager")
heading("Review", "Decide what only a manager can, and read what the evaluators have told you.")
campaign = pick_campaign(project)
protocol = project.protocol(campaign)
has_entry = any((protocol.settings.consent, protocol.settings.questionnaire, protocol.settings.qualification_mark))

tabs = {
    "Qualification test": protocol.settings.qualification and queues.review_candidates,
    "Admissions": has_entry and show_admissions,
    "Synonyms and misspellings": protocol.review == "synonyms" and queues.review_gap_answers,
    "Rating the post-edits": protocol.review == "post_edits" and queues.review_post_edits,
    "Adjudication": bool(decidable(protocol)) and adjudicate,
    "Comments": queues.read_comments,
    "Exclusions": show_exclusions,
}
url.tabs({label: show for label, show in tabs.items() if show}, project, campaign)
