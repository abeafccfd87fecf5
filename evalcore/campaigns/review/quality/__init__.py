"""How far each evaluator can be trusted. These results flag; only a manager excludes."""
