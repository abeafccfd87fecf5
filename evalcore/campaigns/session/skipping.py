"""How often one person may skip. A skip discards an input for everyone, so without a limit it could drain a round."""

FIRST_SKIPS = 5
ANSWERS_PER_SKIP = 10

# An aggregate over one evaluator's assignments.
MAY_SKIP = f"""count(*) FILTER (state = 'abandoned')
    < {FIRST_SKIPS} + count(*) FILTER (state = 'done' AND len(item_ids) > 0) // {ANSWERS_PER_SKIP}"""
