"""An evaluator's next tasks, submissions and skips."""
