"""Results: breakdowns, rankings and what they rest on."""
