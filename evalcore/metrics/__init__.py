"""Automatic metrics, and how they compare with human scores."""
