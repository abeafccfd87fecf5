"""The editor in which a manager changes what evaluators read, and how their answers are scored."""

from evalcore.web.scheme.editor import scheme_editor

__all__ = ["scheme_editor"]
