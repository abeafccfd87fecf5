"""This package's part of `Project`."""

from evalcore.campaigns.entry import forms, keys
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS, OWNER


class EntryOperations(Operations):
    # The evaluator's own page calls these. No manager can consent for them.
    give_consent = operation(forms.give_consent, OWNER)
    answer_questionnaire = operation(forms.answer_questionnaire, OWNER)

    admissions = operation(forms.admissions, MANAGERS)
    copy_key = action(keys.copy_key, MANAGERS)
    guessing_score = operation(keys.guessing_score, MANAGERS)
