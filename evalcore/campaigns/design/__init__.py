"""Settings, feasibility, sampling and plans."""
