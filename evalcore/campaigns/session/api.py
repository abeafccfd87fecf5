"""The part of `Project` that evaluators' browsers call. It stands apart so that it loads no analysis library."""

from evalcore.campaigns.session import drafts, submitting, work
from evalcore.store.operation import Operations, operation
from evalcore.store.permissions import THE_EVALUATOR, evaluator_themself


class SessionOperations(Operations):
    next_tasks = operation(work.next_tasks, THE_EVALUATOR)
    earlier_tasks = operation(work.earlier_tasks, THE_EVALUATOR)
    submit = operation(submitting.submit, evaluator_themself(without=("origin",)))
    has_submission = operation(submitting.has_submission, THE_EVALUATOR)
    save_draft = operation(drafts.save_draft, THE_EVALUATOR)
