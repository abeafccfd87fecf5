"""The demo: its texts, and simulated evaluators."""
