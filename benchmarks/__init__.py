"""Timings, run by hand with `make bench`. No test depends on them."""
