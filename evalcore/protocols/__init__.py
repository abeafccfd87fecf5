"""Finds the protocols: each folder here exports `PROTOCOL` and keeps its presets in `presets/*.toml`.

Presets in `import-presets/` only hold imported judgments, so no new campaign is offered them.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from evalcore.errors import NotFound, listing
from evalcore.protocols.base import AnyProtocol
from evalcore.protocols.settings import parse

FOLDER = Path(__file__).parent


@cache
def _preset_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*/*presets/*.toml"), key=lambda p: p.stem)}


def preset_names() -> list[str]:
    return [name for name, path in _preset_files().items() if path.parent.name == "presets"]


def bind(protocol: str, settings: Mapping[str, Any]) -> AnyProtocol:
    kind: type[AnyProtocol] = import_module(f"{__name__}.{protocol}").PROTOCOL
    return kind(parse(kind.settings_type, settings, "These settings cannot be used"))


def from_preset(preset: str, changes: Mapping[str, Any] | None = None) -> AnyProtocol:
    """A preset's protocol, with some of its settings replaced."""
    path = _preset_files().get(preset)
    if path is None:
        raise NotFound(f"There is no preset '{preset}'. Choose from: {listing(preset_names(), 40)}.")
    return bind(path.parents[1].name, _read(path) | dict(changes or {}))


def _read(path: Path) -> dict[str, Any]:
    values = tomllib.loads(path.read_text(encoding="utf-8"))
    parent = values.pop("extends", None)
    return (_read(path.with_stem(parent)) if parent else {}) | values
