"""Turning what people and agents ordinarily send into the one form that a schema describes."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from datetime import date
from enum import Enum
from typing import Any

from notewright import _limits
from notewright.errors import Fault, LimitError
from notewright.model._dates import DateFault, iso_date, iso_date_time
from notewright.model._lists import tags_from_text
from notewright.model._template import as_link

_FORMATS: dict[str, Callable[[str], str]] = {
    "date": iso_date,
    "date-time": iso_date_time,
    "tag": lambda text: text.strip().removeprefix("#"),
    "handle": lambda text: text.strip().removeprefix("@").lower(),
    "url": str.strip,
    "link": as_link,
}


def types_of(schema: Any) -> list[str]:
    declared = schema.get("type", []) if isinstance(schema, Mapping) else []
    return [declared] if isinstance(declared, str) else list(declared)


def plain_json(value: Any, faults: list[Fault]) -> Any:
    """A copy of `value` made of JSON's types alone, within the limits on size and nesting."""
    budget = _limits.INPUT_BYTES

    def convert(value: Any, field: str, depth: int) -> Any:
        nonlocal budget
        budget -= len(value) + 16 if isinstance(value, str) else 16
        if budget < 0:
            raise LimitError(f"the input is over {_limits.INPUT_BYTES // 2**20} MiB")
        if depth > _limits.NESTING // 2:
            raise LimitError(f"the input is nested more than {_limits.NESTING // 2} levels deep")
        if isinstance(value, Enum):
            value = value.value
        if isinstance(value, str):
            return _text(value, field, faults)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int) and abs(value) < 10**99:
            return int(value)
        if isinstance(value, float) and math.isfinite(value) and abs(value) < 1e99:
            return float(value)
        if isinstance(value, date):
            return value.isoformat()
        if isinstance(value, os.PathLike):
            return _text(os.fsdecode(value), field, faults)
        if isinstance(value, Mapping):
            return {
                _text(str(key), field, faults): convert(item, join(field, str(key)), depth + 1)
                for key, item in value.items()
            }
        if isinstance(value, (set, frozenset)):
            value = sorted(value, key=str)
        if isinstance(value, (list, tuple)):
            return [convert(item, f"{field}[{i}]", depth + 1) for i, item in enumerate(value)]
        if hasattr(value, "model_dump"):
            return convert(value.model_dump(by_alias=True, exclude_none=True), field, depth + 1)
        kind = "number" if isinstance(value, (int, float)) else type(value).__name__
        faults.append(Fault("type", f"{field}: a note cannot hold this {kind}", field))
        return None

    return convert(value, "", 0)


def _text(text: str, field: str, faults: list[Fault]) -> str:
    clean = text.encode(errors="replace").decode()
    if clean != text or "\0" in text:
        field = field.encode(errors="replace").decode()
        what = "a NUL character" if "\0" in text else "bytes that are not UTF-8 text"
        faults.append(Fault("encoding", f"{field} holds {what}", field))
    return clean


def join(field: str, member: str) -> str:
    return f"{field}.{member}" if field else member


def tidy(value: Any, schema: Any, faults: list[Fault], field: str = "") -> Any:
    """One value becomes a list, `#tag` a tag, a date-time a date. Text is never made a number."""
    if value is None or not isinstance(schema, Mapping):
        return value
    types = types_of(schema)
    if isinstance(value, str) and not value.strip() and _cannot_be_blank(schema, types):
        return None
    if types == ["array"] and not isinstance(value, list):
        value = tags_from_text(value) if isinstance(value, str) and _holds_tags(schema) else [value]
    if isinstance(value, list):
        items = schema.get("items")
        tidied = (tidy(item, items, faults, f"{field}[{i}]") for i, item in enumerate(value))
        return [item for item in tidied if item is not None] if items else value
    if isinstance(value, dict):
        return _tidy_members(value, schema, faults, field)
    if isinstance(value, float) and types == ["integer"] and value.is_integer():
        return int(value)
    return _tidy_text(value, schema, faults, field) if isinstance(value, str) else value


def _holds_tags(schema: Mapping[str, Any]) -> bool:
    items = schema.get("items")
    return isinstance(items, Mapping) and items.get("format") == "tag"


def _cannot_be_blank(schema: Mapping[str, Any], types: list[str]) -> bool:
    is_constrained = "format" in schema or "enum" in schema or "vocabulary" in schema
    return is_constrained or (bool(types) and "string" not in types)


def _tidy_members(
    value: dict[str, Any], schema: Mapping[str, Any], faults: list[Fault], field: str
) -> dict[str, Any]:
    members = {}
    for name, item in value.items():
        declared = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
        item = tidy(item, declared, faults, join(field, name))
        # None omits a member, unless its schema gives null a meaning or does not know it.
        is_known = name in schema.get("properties", {}) or types_of(declared)
        if item is not None or not is_known or "null" in types_of(declared):
            members[name] = item
    return members


def _tidy_text(text: str, schema: Mapping[str, Any], faults: list[Fault], field: str) -> str:
    if "enum" in schema and text not in schema["enum"]:
        wanted = text.strip().casefold()
        spellings = [e for e in schema["enum"] if isinstance(e, str) and e.casefold() == wanted]
        return spellings[0] if len(spellings) == 1 else text
    try:
        return _FORMATS.get(schema.get("format", ""), str)(text)
    except DateFault as fault:
        faults.append(Fault(fault.code, f"{field}: {fault}", field))
        return text
