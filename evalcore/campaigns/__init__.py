"""Running a round: planning, assignment, annotation, review."""
