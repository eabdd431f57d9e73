"""The flag for one input of an operation, with its help and its shell completion."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import click

from notewright.model import Schema, flag_of, types_of

_PLACEHOLDERS = {"string": "TEXT", "object": "JSON", "boolean": "[true|false]"}


def field_option(name: str, destination: str, schema: Schema, *, required: bool) -> click.Option:
    """It only gathers texts. The operation checks them, so that one error lists every fault."""
    item = _item_schema(schema)
    choices = [str(choice) for choice in item.get("enum", ())]

    def complete(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
        return [choice for choice in choices if choice.startswith(start)]

    about = [schema.get("description"), _shape(item), _remarks(schema, choices, required)]
    option = partial(
        click.Option,
        [flag_of(name), destination],
        multiple=True,
        metavar=_placeholder(item),
        help=" ".join(filter(None, about)),
        shell_complete=complete,
    )
    if types_of(schema) == ["boolean"]:  # the flag alone means true
        return option(is_flag=False, flag_value="true")
    return option()


def _item_schema(schema: Schema) -> Schema:
    """What one use of the flag gives."""
    items = schema.get("items")
    return items if types_of(schema) == ["array"] and isinstance(items, dict) else schema


def _placeholder(item: Schema) -> str:
    kind: str = item.get("format") or next(iter(types_of(item)), "value")
    return _PLACEHOLDERS.get(kind, kind.upper())


def _remarks(schema: Schema, choices: list[str], required: bool) -> str:
    remarks = []
    if choices:
        remarks.append(f"one of: {', '.join(choices)}")
    if "array" in types_of(schema):
        remarks.append("repeatable")
    if "default" in schema:
        remarks.append(f"default: {schema['default']}")
    if required:
        remarks.append("required")
    return f"[{'; '.join(remarks)}]" if remarks else ""


def _shape(schema: Schema | bool | None) -> str:
    """The keys of a JSON input, such as `{note, line?, set: {size?}}`; `?` marks optional ones."""
    if not isinstance(schema, Mapping):
        return ""
    of_items = _shape(schema.get("items"))
    if of_items:
        return f"[{of_items}]"
    keys = []
    for name, member in schema.get("properties", {}).items():
        key = name if name in schema.get("required", ()) else f"{name}?"
        of_member = _shape(member)
        keys.append(f"{key}: {of_member}" if of_member else key)
    if keys:
        return "{" + ", ".join(keys) + "}"
    of_values = _shape(schema.get("additionalProperties"))
    return "{KEY: " + of_values + "}" if of_values else ""
