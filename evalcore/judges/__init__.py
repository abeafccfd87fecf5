"""Model judges: sending a round to one, and auditing it against people."""
