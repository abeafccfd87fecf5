"""Progress and time."""
