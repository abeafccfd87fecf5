"""This package's part of `Project`. `Project.judge` makes a run of the three steps."""

from evalcore.judges import costs, runs
from evalcore.judges.audit import auditing, sources
from evalcore.store.operation import Operations, action, operation
from evalcore.store.permissions import MANAGERS, UNLIMITED_VIEWERS


class JudgeOperations(Operations):
    judge_cost = operation(costs.judge_cost, MANAGERS)
    start_judge = action(runs.start_judge, MANAGERS)
    keep_judge_replies = operation(runs.keep_judge_replies, MANAGERS)
    finish_judge = operation(runs.finish_judge, MANAGERS)
    judge_runs = operation(runs.judge_runs, MANAGERS)
    judge_problems = operation(runs.judge_problems, MANAGERS)

    # An audit reads another campaign's labels, or a dataset's scores.
    judges = operation(sources.judges, UNLIMITED_VIEWERS)
    audit_judge = operation(auditing.audit_judge, UNLIMITED_VIEWERS)
