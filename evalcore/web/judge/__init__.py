"""The Model judge page."""
