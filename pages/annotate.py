"""The evaluators' screen."""
