"""The one project that this process serves."""

from functools import cache

from evalcore.project import Project


@cache
def served() -> Project:
    return Project()
