"""Describes a protocol's settings, from their JSON Schema, in the terms that the editor needs."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from evalcore.problems import sentence
from evalcore.protocols.base import Json


@dataclass(frozen=True)
class Field:
    """`kind` is a JSON type, `choice`, or `mapping` for an object whose keys are free."""

    kind: str
    label: str
    help: str | None
    default: Any
    optional: bool
    most: int | None  # characters or entries
    choices: list[str]
    fields: dict[str, "Field"]  # of an object, or of each object in an array
    noun: str  # for one such object
    labels: dict[str, str]  # of the choices
    kinds: list[str]  # of record that have this field; all, if empty


def fields_of(model: type[BaseModel]) -> dict[str, Field]:
    schema = model.model_json_schema()
    return _fields(schema, schema.get("$defs", {}))


def explain(problem: ErrorDetails, fields: dict[str, Field]) -> str:
    """Where a problem is, by the labels on the page, and what it is."""
    places = []
    for step in problem["loc"]:
        if isinstance(step, int):
            places.append(f"number {step + 1}")
        elif step in fields:
            places.append(fields[step].label)
            fields = fields[step].fields
        else:
            places.append(step)
    is_empty = problem["type"] == "missing" or problem["input"] in ("", None, [])
    subject = ", ".join(places) or "This cannot be used yet"
    return f"{subject}: fill this in." if is_empty else f"{sentence(subject, problem)}."


def _fields(schema: Json, definitions: Json) -> dict[str, Field]:
    return {name: _field(name, entry, definitions) for name, entry in schema.get("properties", {}).items()}


def _resolved(schema: Json, definitions: Json) -> Json:
    return dict(definitions[schema["$ref"].rpartition("/")[2]]) if "$ref" in schema else schema


def _field(name: str, entry: Json, definitions: Json) -> Field:
    variants = [variant for variant in entry.get("anyOf", [entry]) if variant.get("type") != "null"]
    shape = _resolved(variants[0], definitions)
    inner = _resolved(shape.get("items", shape), definitions)
    kind = "choice" if "enum" in shape else shape["type"]
    title = entry.get("title", "")
    automatic = name.replace("_", " ")
    return Field(
        kind="mapping" if kind == "object" and "properties" not in shape else kind,
        label=automatic.capitalize() if title in ("", automatic.title()) else title,
        help=entry.get("description"),
        default=entry.get("default"),
        optional=len(variants) < len(entry.get("anyOf", ())),
        most=shape.get("maxLength", shape.get("maxItems")),
        choices=shape.get("enum", []),
        fields=_fields(inner, definitions),
        noun=inner.get("title", "entry").lower(),
        labels=entry.get("labels", {}),
        kinds=entry.get("kinds", []),
    )
