"""The one JSON Schema validator of Python, the command line and MCP, and its messages."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jsonschema_rs

from notewright.errors import Fault, suggestion
from notewright.model._dates import is_date_time
from notewright.model._tidy import join, types_of

_SHOWN_CHARACTERS = 80


def _is_tag(text: str) -> bool:
    if text.isalpha():  # most are, which spares importing the scanner
        return True
    from notewright.markdown._scanner import is_tag_name

    return is_tag_name(text)


def _matches(pattern: str) -> Callable[[str], bool]:
    return lambda text: re.fullmatch(pattern, text) is not None


FORMATS: dict[str, Callable[[str], bool]] = {
    "date-time": is_date_time,
    "handle": _matches(r"[^\s/\\@][^\s/\\]*"),
    "link": _matches(r"\[\[(?:(?!\[\[|\]\]).)+\]\]"),
    "tag": _is_tag,
    "time": _matches(r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?"),
    # Unlike `uri`, this takes the addresses that a browser shows, in any script.
    "url": _matches(r"[A-Za-z][A-Za-z0-9+.-]*://[^\s/?#]*[^\s]+"),
}
_EXPECTED = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a map",
    "string": "text",
    "date": "a date as YYYY-MM-DD",
    "date-time": "a date and time as YYYY-MM-DDTHH:MM:SS",
    "handle": "a handle, with no spaces or slashes",
    "link": 'one link, as "[[name]]"',
    "tag": "a tag: letters, digits, _, - and /, with no spaces",
    "time": "a time as HH:MM",
    "url": "a URL such as https://example.com/page",
}
_BOUNDS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be more than {}",
    "exclusiveMaximum": "be less than {}",
    "minLength": "have at least {} character(s)",
    "maxLength": "have at most {} character(s)",
    "minItems": "have at least {} item(s)",
    "maxItems": "have at most {} item(s)",
    "pattern": "match {}",
}


def validator(schema: Mapping[str, Any]) -> jsonschema_rs.Validator:
    """Raises `ValueError` for a schema that is none. It fetches nothing."""
    return jsonschema_rs.validator_for(
        dict(schema), formats=FORMATS, validate_formats=True, offline=True
    )


def checker(schema: Mapping[str, Any], noun: str) -> Callable[[Any], list[Fault]]:
    """Like `schema_faults`, for a schema that will check many values."""
    built = validator(schema)
    return lambda value: [fault for _, fault in _located(built, schema, value, noun)]


def schema_faults(schema: Mapping[str, Any], value: Any, noun: str = "argument") -> list[Fault]:
    """Every way in which `value` does not fit, in plain words."""
    return checker(schema, noun)(value)


def located_faults(
    schema: Mapping[str, Any], value: Any, noun: str
) -> Iterator[tuple[list[str | int], Fault]]:
    """Each fault with the keys and indexes that lead to it."""
    return _located(validator(schema), schema, value, noun)


def _located(
    built: jsonschema_rs.Validator, schema: Mapping[str, Any], value: Any, noun: str
) -> Iterator[tuple[list[str | int], Fault]]:
    for error in built.iter_errors(value):
        yield from _explain(error, schema, noun)


def _explain(
    error: Any, schema: Mapping[str, Any], noun: str
) -> Iterator[tuple[list[str | int], Fault]]:
    steps, keyword, facts = error.instance_path, error.kind.name, error.kind.as_dict()
    field, shown = field_name(steps), _shown(error.instance)
    label = field or "the input"
    if keyword == "required":
        name = join(field, facts["property"])
        yield steps, Fault("required", f"{name} is required", name)
        return
    if keyword in ("additionalProperties", "falseSchema"):
        known = _schema_at(schema, error.schema_path[:-1]).get("properties", {})
        unknown = facts.get("unexpected") or (
            error.instance if isinstance(error.instance, dict) else ()
        )
        for name in unknown:
            message = f"unknown {noun} {join(field, name)}{suggestion(name, known)}"
            yield [*steps, name], Fault("unknown", message, join(field, name))
        if unknown:
            return
    if keyword in ("anyOf", "oneOf"):
        fitting = [
            branch
            for branch in error.kind.context
            if not any(e.kind.name == "type" and e.instance_path == steps for e in branch)
        ]
        if len(fitting) == 1 and fitting[0]:  # only one form has this type: its faults say more
            for each in fitting[0]:
                yield from _explain(each, schema, noun)
            return
        message = f"{label} has none of the forms that it may take"
    elif keyword == "type":
        types = types_of(_schema_at(schema, error.schema_path[:-1])) or facts["types"]
        wanted = " or ".join(_EXPECTED.get(name, name) for name in types)
        quotable = "string" in types and isinstance(error.instance, (int, float))
        message = f"{label} must be {wanted}, not {shown}{' (put it in quotes)' * quotable}"
    elif keyword == "enum":
        options = [each if isinstance(each, str) else json.dumps(each) for each in facts["options"]]
        close = suggestion(str(error.instance), options)
        message = f"{label} cannot be {shown}{close}"
        if "one of" not in close:
            message = f"{message[:-1]} one of: {', '.join(options)})"
    elif keyword == "format":
        wanted = _EXPECTED.get(facts["format"], f"a valid {facts['format']}")
        message = f"{label} must be {wanted}, not {shown}"
    elif keyword in _BOUNDS:
        message = f"{label} must {_BOUNDS[keyword].format(*facts.values())}, not {shown}"
    else:
        message = f"{label}: {error.message[:300]}"
    yield steps, Fault(keyword, message, field or None)


def field_name(steps: Sequence[str | int]) -> str:
    name = ""
    for step in steps:
        name = f"{name}[{step}]" if isinstance(step, int) else join(name, step)
    return name


def _schema_at(schema: Any, steps: Sequence[str | int]) -> Mapping[str, Any]:
    try:
        for step in steps:
            schema = schema[step]
    except (KeyError, IndexError, TypeError):
        return {}
    return schema if isinstance(schema, Mapping) else {}


def _shown(value: Any) -> str:
    # Never a cut-off piece: half of a secret would slip past the masking of messages.
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    return f"this long {'text' if isinstance(value, str) else 'value'}"
