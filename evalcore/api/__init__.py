"""The Python API, and its HTTP form."""
