"""A lead goes over the evaluators' answers for an output, and the result counts in their place."""
