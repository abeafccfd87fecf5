"""Who holds which task."""
