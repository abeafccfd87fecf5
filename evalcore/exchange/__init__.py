"""Moves files into and out of the database."""
