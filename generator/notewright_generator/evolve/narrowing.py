"""How one JSON Schema refuses values that another took. Where it cannot tell, it says so."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from notewright.model import types_of, validator

_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains")
_ANNOTATIONS = ("description", "title", "$comment", "default", "examples", "deprecated")
_STRUCTURE = ("type", "enum", "items", "properties", "required", "additionalProperties")


def allowed_values(schema: Any) -> list[Any] | None:
    """All that a schema takes, if it lists them."""
    if not isinstance(schema, Mapping):
        return None
    return [schema["const"]] if "const" in schema else schema.get("enum")


def takes(schema: Any, value: Any) -> bool:
    return bool(validator(schema).is_valid(value)) if isinstance(schema, Mapping) else schema


def narrowings(old: Any, new: Any) -> Iterator[str]:
    """Each is worded to follow the name of the thing that the schemas describe."""
    if old is False or new is True or old == new:
        return
    if new is False:
        yield "is no longer allowed"
        return
    old = {} if old is True else old
    if (listed := allowed_values(old)) is not None:
        if lost := [value for value in listed if takes(old, value) and not takes(new, value)]:
            yield f"can no longer be {_shown(lost)}"
        yield from _new_rules(old, {k: v for k, v in new.items() if k == "vocabulary"})
        return
    before, after = types_of(old), types_of(new)
    if after and not (before and set(before) <= {*after, *["integer"] * ("number" in after)}):
        yield f"was {' or '.join(before) or 'anything'}, and must now be {' or '.join(after)}"
        return
    if "enum" in new:
        yield f"must now be one of {_shown(new['enum'])}"
    yield from _new_rules(old, new)
    for reason in narrowings(old.get("items", True), new.get("items", True)):
        yield f"has items, each of which {reason}"
    yield from _members(old, new)


def _new_rules(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for keyword, value in new.items():
        if keyword in (*_ANNOTATIONS, *_STRUCTURE) or keyword.startswith("x-"):
            continue
        if keyword not in old:
            if value is not False:
                yield f"has the new rule {keyword}: {_shown([value])}"
        elif _is_stricter(keyword, old[keyword], value):
            yield f"had {keyword}: {_shown([old[keyword]])}, and now has {_shown([value])}"


def _is_stricter(keyword: str, old: Any, new: Any) -> bool:
    if keyword in _LOWER or keyword in _UPPER:
        return bool(new > old if keyword in _LOWER else new < old)
    return bool(old != new) and new is not False


def _members(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for name in new.get("required", ()):
        if name not in old.get("required", ()):
            yield f"must now have {name}"
    before, after = old.get("properties", {}), new.get("properties", {})
    others = old.get("additionalProperties", True), new.get("additionalProperties", True)
    for name in before:
        for reason in narrowings(before[name], after.get(name, others[1])):
            yield f"has {name}, which {reason}"
    for reason in narrowings(*others):
        yield f"has other members, each of which {reason}"


def _shown(values: list[Any]) -> str:
    return ", ".join(json.dumps(value, ensure_ascii=False) for value in values)
