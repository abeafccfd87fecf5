"""Analysts' queries, run in a sandbox on a snapshot."""
