"""A candidate against a baseline: the gate, what changed, and the trend over releases."""
