"""Human evaluation of machine translation and data-to-text generation."""

from typing import TYPE_CHECKING, Any

from evalcore.errors import EvalcoreError

if TYPE_CHECKING:
    from evalcore.api.project import Project

__all__ = ["EvalcoreError", "Project"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `evalcore --help` does not wait for pandas and DuckDB.
    if name == "Project":
        from evalcore.api.project import Project

        return Project
    raise AttributeError(name)
