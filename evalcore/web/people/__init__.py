"""The screens for people: evaluators across campaigns, and the managers and viewers."""
