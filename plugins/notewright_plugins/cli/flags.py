"""The text of a flag, as the value that an operation's schema asks for."""

from __future__ import annotations

import json
import re
from typing import Any

import click

from notewright.model import Schema, types_of

_NUMBER = re.compile(r"[-+]?(?:\d{1,30}|(\d{0,30}\.?\d{1,30}(?:[eE][-+]?\d\d?)?))", re.ASCII)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def from_flag(texts: tuple[str, ...], schema: Schema, flag: str) -> Any:
    """A flag's text as the type that the schema asks for. What does not convert stays text."""
    types = types_of(schema)
    if "array" in types and (len(texts) > 1 or types == ["array"]):
        items = schema["items"] if isinstance(schema.get("items"), dict) else {}
        return [item for text in texts for item in _items(text, items, flag)]
    if types == ["object"]:
        maps = [_value(text, schema, flag) for text in texts]
        if all(isinstance(each, dict) for each in maps):
            return {key: value for each in maps for key, value in each.items()}
    if len(texts) > 1 and types != ["object"]:
        raise click.UsageError(f"{flag} takes one value, and was given {len(texts)}")
    return _value(texts[0], schema, flag)


def _items(text: str, schema: Schema, flag: str) -> list[Any]:
    if re.match(r'\s*\[\s*["{\]\d]', text) and isinstance(listed := _json(text), list):
        return listed
    # A comma cannot be part of these, so it separates them.
    if schema.get("format") == "tag" or "enum" in schema:
        pieces = [text] if text in schema.get("enum", ()) else text.split(",")
        return [_value(piece.strip(), schema, flag) for piece in pieces]
    return [_value(text, schema, flag)]


def _value(text: str, schema: Schema, flag: str) -> Any:
    types, word = types_of(schema), text.strip()
    if {"object", "array"} & {*types} and word.startswith(("{", "[")):
        from notewright.model import parse_text

        parsed = _json(text) if "string" in types else parse_text(text, flag)
        return parsed if isinstance(parsed, (dict, list)) else text
    if types == ["object"] and "=" in text:
        key, _, value = text.partition("=")
        declared = schema.get("properties", {}).get(key.strip(), schema.get("additionalProperties"))
        is_text = (
            isinstance(declared, dict)
            and "string" in types_of(declared)
            and len(types_of(declared)) == 1
        )
        return {key.strip(): value if is_text else _unquoted(value)}
    if "string" in types or text in schema.get("enum", ()):
        return text
    if not types:
        return _unquoted(text)
    if "boolean" in types and word.lower() in _BOOLEANS:
        return _BOOLEANS[word.lower()]
    if number := _NUMBER.fullmatch(word):
        return float(word) if number[1] else int(word)
    return None if word == "null" and "null" in types else text


def _unquoted(text: str) -> Any:
    """The value of `key=value`: JSON if it is exactly that, so 007 and 1.10 stay text."""
    value = _json(text)
    is_exact = json.dumps(value) == text or (text[:1] in '"[{' and not text.startswith("[["))
    return value if is_exact and (value is not None or text == "null") else text


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
