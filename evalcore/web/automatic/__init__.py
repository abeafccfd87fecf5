"""The views of the Automatic metrics page."""
