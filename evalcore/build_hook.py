"""Packs the app's top-level files into the wheel, where only `evalcore` is importable."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleApp(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads these from the checkout; copies would shadow the package.
        if version == "standard":
            for path in ("app.py", "pages", "db", ".streamlit/config.toml"):
                build_data["force_include"][path] = f"evalcore/bundled/{path}"
