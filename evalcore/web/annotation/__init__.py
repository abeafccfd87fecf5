"""The evaluators' screen: its routes, and the browser code that they serve."""
