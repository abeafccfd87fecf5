"""A campaign's settings as TOML."""

import tomllib

import tomli_w

from evalcore.errors import InvalidInput
from evalcore.protocols.base import Json
from evalcore.protocols.settings import Settings

_LARGEST = 5_000_000


def write(preset: str, settings: Settings) -> str:
    # TOML has no null, and an omitted key would fall back to the preset's value.
    unset = [name for name, value in settings.model_dump().items() if value is None]
    # What no form offers, such as decided synonyms, stays out: applying an older file would undo it.
    offered = set(settings.model_json_schema()["properties"])
    values = {"preset": preset, "unset": unset} | settings.model_dump(include=offered, exclude_none=True)
    return tomli_w.dumps(values, multiline_strings=True)


def read(data: bytes) -> tuple[str | None, Json]:
    """The preset, if the file names one, and the settings that replace its own."""
    if len(data) > _LARGEST:
        raise InvalidInput(f"A settings file holds up to {_LARGEST // 10**6} MB.")
    try:
        values = tomllib.loads(data.decode("utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInput(f"The settings file is not TOML in UTF-8: {error}") from None
    preset, unset = values.pop("preset", None), values.pop("unset", [])
    if not isinstance(unset, list) or not isinstance(preset, str | None):
        raise InvalidInput("In a settings file, `preset` is a name and `unset` is a list of settings.")
    return preset, dict.fromkeys(map(str, unset)) | values
