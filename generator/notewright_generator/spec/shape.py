"""Checking a spec file against the language's own JSON Schema."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from notewright.errors import ConfigError, nearest
from notewright.model import Schema, located_faults
from notewright.plugin import Plugins, entry_points
from notewright_generator.spec.load import At
from notewright_generator.spec.yaml_reader import read_yaml

SPEC_FORMAT = 1
KINDS = ("surface", "base", "operation", "pack")
# What Obsidian, Python and other schema languages call a type.
_MEANT_TYPES = {
    **dict.fromkeys(("text", "str"), "string"),
    **dict.fromkeys(("list", "multitext"), "array"),
    **dict.fromkeys(("bool", "checkbox"), "boolean"),
    **dict.fromkeys(("dict", "map"), "object"),
    **dict.fromkeys(("datetime", "date-time"), "string, format: date-time"),
    **{name: f"string, format: {name}" for name in ("date", "email", "link", "tag", "url")},
    "int": "integer",
    "float": "number",
}


def _schema_file(name: str) -> dict[str, Any]:
    source = Path(__file__).with_name(name).read_text("utf-8")
    schema: dict[str, Any] = read_yaml(source).value
    return schema


@cache
def _language() -> dict[str, Any]:
    schema = _schema_file("spec.schema.yaml")
    parts = schema["$defs"]
    parts["surface"]["properties"]["migrations"] = _schema_file("migrations.schema.yaml")
    parts["field"]["properties"] = parts["schema"]["properties"] | parts["field"]["properties"]
    expect = parts["examples"]["items"]["properties"]["expect"]
    expect["properties"] |= parts["note_expectations"]["properties"]
    return schema


def surface_keys() -> Collection[str]:
    """The language's own. Any other key of a surface is a feature's."""
    keys: Collection[str] = _language()["$defs"]["surface"]["properties"].keys()
    return keys


def language_schema(plugins: Plugins) -> dict[str, Any]:
    """For editors. It has the built-in features alone, so that it is the same on every machine."""
    schema = deepcopy(_language())
    for name, module in sorted(entry_points("features").items()):
        if module.startswith("notewright_plugins."):
            schema["$defs"]["surface"]["properties"][name] = plugins.feature(name).options_schema
    return schema


def _feature_schemas(document: At, plugins: Plugins) -> dict[str, Schema]:
    """Of every installed feature, though only those that `document` uses are loaded."""
    schemas: dict[str, Schema] = {}
    for name in entry_points("features"):
        schemas[name] = {}
        if name in document.members():
            with suppress(ConfigError):  # reported when the surface is resolved
                schemas[name] = plugins.feature(name).options_schema
    return schemas


@cache
def _schema_of(kind: str) -> dict[str, Any]:
    parts = _language()["$defs"]
    return {**parts["surface" if kind == "base" else kind], "$defs": parts}


def kind_of(document: At, file_name: str) -> str | None:
    """Which kind of spec this is. None, reported, if it does not say."""
    keys = document.members()
    if file_name == "pack" and not keys.keys() & set(KINDS[:3]) and (keys or not document.value):
        return "pack"
    named = [kind for kind in KINDS[:3] if kind in keys]
    if len(named) == 1:
        return named[0]
    close = [(key, hit) for key in keys for hit in nearest(key, KINDS[:3])]
    if named:
        document[named[1]].fault(f"a file declares one thing, not a {named[0]} and a {named[1]}")
    elif close:
        document[close[0][0]].fault(
            f"unknown key {close[0][0]} (did you mean {close[0][1]}?)", on_key=True
        )
    else:
        document.fault("a spec starts with `surface: NAME`, `base: NAME` or `operation: NAME`")
    return None


def check_shape(document: At, kind: str, plugins: Plugins) -> None:
    if document.value is None:
        return
    schema = _schema_of(kind)
    if kind in ("surface", "base"):
        keys = _feature_schemas(document, plugins) | schema["properties"]
        schema = {**schema, "properties": keys}
    check_against(document, schema, "key")


def check_against(at: At, schema: Mapping[str, Any], noun: str) -> bool:
    """Report what does not fit, and blank it so that later checks can go on with the rest."""
    found = list(located_faults(schema, at.value, noun))
    for steps, fault in found:
        place = at
        for step in steps:
            place = place[step]
        message = fault.message
        if steps == ["idempotency"] and fault.code == "enum":
            policies = ", ".join(schema["properties"]["idempotency"]["enum"])
            close = "".join(
                f"; did you mean {each}?"
                for each in nearest(str(place.value), policies.split(", "))
            )
            message = f'unknown idempotency policy "{place.value}" (one of: {policies}{close})'
        elif fault.code == "unknown" and steps[-1] == "$ref":
            message = "$ref is not supported (share fields with `extends`, or with a YAML anchor)"
        elif fault.code == "type" and isinstance(place.value, dict) and "must be text" in message:
            message += " (put quotes around a template that starts with {)"
        elif fault.code == "type" and steps[-2:-1] == ["fields"] and isinstance(place.value, str):
            message += f" (did you mean {{type: {_MEANT_TYPES.get(place.value, place.value)}}}?)"
        elif fault.code == "enum" and steps[-1:] == ["type"] and str(place.value) in _MEANT_TYPES:
            meant = _MEANT_TYPES[place.value]
            message = f'there is no type "{place.value}" (did you mean {{type: {meant}}}?)'
        elif steps[-1:] == ["required"] and len(steps) > 2 and isinstance(place.value, bool):
            message = f"required is a list of names, beside `{steps[-3]}`"
            message += (
                f" (write required: [{steps[-2]}] there)" if place.value else " (remove this)"
            )
        place.fault(message, on_key=fault.code in ("unknown", "required"))
    for steps, fault in found:
        if steps and fault.code != "required":
            _blank(at.value, steps, remove=fault.code == "unknown")
    return not found


def _blank(value: Any, steps: list[str | int], *, remove: bool) -> None:
    try:
        for step in steps[:-1]:
            value = value[step]
        if remove:
            del value[steps[-1]]
        else:
            value[steps[-1]] = None
    except (KeyError, IndexError, TypeError):  # a fault further out has blanked it already
        return
