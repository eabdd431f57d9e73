"""Checking a surface's migration steps, and resolving them to their joint effect.

Notes carry no version number, so the steps must leave a migrated note as it is. Steps that would
not are refused here.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from notewright.errors import suggestion
from notewright.model import Field, Surface, as_text, is_blank, slots_of, types_of
from notewright_generator.spec.fields import checked_value
from notewright_generator.spec.inherit import Flat
from notewright_generator.spec.load import At
from notewright_generator.spec.scope import Scope, check_inside_vault

_ANY_NAME = "any name"
_SECOND_RUN = "so a second run would change it again"


@dataclass(frozen=True)
class Migration:
    """What all of a surface's steps come to. Properties go by the keys that they have today.

    `values` maps old values, as text, to new ones. A fill of None takes what the path says,
    or the field's default.
    """

    renames: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    fills: Mapping[str, Any] = field(default_factory=dict)
    wraps: Sequence[str] = ()
    old_paths: Sequence[str] = ()

    @property
    def keys(self) -> set[str]:
        return {*self.renames.values(), *self.values, *self.fills, *self.wraps}


def resolve_migration(flat: Flat, surface: Surface, scope: Scope) -> Migration:
    steps: dict[str, list[At]] = {kind: [] for kind in ("rename", "map", "fill", "wrap", "move")}
    for step in flat.lists["migrations"]:
        members = step.members()
        if len(members) > 1:
            step.fault(f"a step does one thing, not {' and '.join(members)} (start each with -)")
        for kind, at in members.items():
            if at.value is not None:
                steps[kind].append(at)
    properties = _Properties(surface, scope, steps["rename"])
    values = _value_maps(steps["map"], properties)
    # A surface with a path of its own never lived at the old path of the one that it extends.
    moves = [at for at in steps["move"] if at.file in (flat.document.file, flat["path"].file)]
    old_paths = [path for at in moves if (path := _old_path(at["from"], properties, scope))]
    in_paths = {slot.name for path in (*old_paths, *surface.paths) for slot in slots_of(path)}
    return Migration(
        renames=properties.renames,
        values=values,
        fills=_fills(steps["fill"], properties, values, in_paths),
        wraps=list(dict.fromkeys(filter(None, (_wrap(at, properties) for at in steps["wrap"])))),
        old_paths=old_paths,
    )


class _Properties:
    """The surface's properties, under their present names and their old ones."""

    def __init__(self, surface: Surface, scope: Scope, renames: Sequence[At]) -> None:
        self.match = surface.match
        self.fields = {each.key: each for each in surface.fields if each.stored}
        stored = {each.name: each.key for each in self.fields.values()}
        self._keys = {name: stored[own] for name, own in scope.names.items() if own in stored}
        self._keys |= {key: key for key in (*self.fields, *self.match)}
        self.renames: dict[str, str] = {}
        for at in reversed(renames):  # from the last, so that a chain ends at today's name
            old, key = at["from"].value, self.key(at["to"], "rename")
            if old in self.fields or old in self.match:
                at["from"].fault(f"{old} is still a property of {surface.name}, {_SECOND_RUN}")
            elif old in self.renames:
                at["from"].fault(f"{old} is renamed again further down (keep one step)")
            elif old and key:
                self.renames[old] = key

    def key(self, at: At, step: str) -> str | None:
        if at.value is None:
            return None
        found = self.renames.get(at.value) or self._keys.get(at.value)
        if found is None:
            close = suggestion(at.value, self._keys)
            at.fault(f"{step} names {at.value}, which is not a stored field{close}")
        return found

    def schema(self, key: str) -> Mapping[str, Any]:
        return self.fields[key].schema if key in self.fields else {}


def _value_maps(steps: Sequence[At], properties: _Properties) -> dict[str, dict[str, Any]]:
    joined: dict[str, dict[str, At]] = {}
    for at in steps:
        if key := properties.key(at["property"], "map"):
            later = at["values"].members()
            earlier = joined.get(key, {})
            joined[key] = later | {
                old: later.get(as_text(new.value), new) for old, new in earlier.items()
            }
    return {key: _checked_map(key, each, properties.schema(key)) for key, each in joined.items()}


def _checked_map(key: str, places: Mapping[str, At], schema: Mapping[str, Any]) -> dict[str, Any]:
    item = schema.get("items", {}) if types_of(schema) == ["array"] else schema
    values = {
        old: None if at.value is None else checked_value(at, _as_map(item), key)
        for old, at in places.items()
    }
    for old, new in values.items():
        if new is not None and values.get(as_text(new), new) != new:
            places[old].fault(f"{as_text(new)} is itself mapped to another value, {_SECOND_RUN}")
    return values


def _as_map(schema: Any) -> Mapping[str, Any]:
    return schema if isinstance(schema, Mapping) else {}


def _fills(
    steps: Sequence[At],
    properties: _Properties,
    values: Mapping[str, Mapping[str, Any]],
    in_paths: set[str],
) -> dict[str, Any]:
    fills: dict[str, Any] = {}
    for at in steps:
        key = properties.key(at if isinstance(at.value, str) else at["property"], "fill")
        if key is None:
            continue
        given = at["value"]
        if not is_blank(given.value):
            mapped = values.get(key, {})
            items = [mapped.get(as_text(item), item) for item in given.listed()]
            value = items if isinstance(given.value, list) else items[0]
            value = checked_value(At(value, given.file, given.steps), properties.schema(key), key)
            fills.setdefault(key, value)
        elif (own := properties.fields.get(key)) and (_has_default(own) or own.name in in_paths):
            fills.setdefault(key, None)
        elif key in properties.match:
            fills.setdefault(key, properties.match[key])
        else:
            at.fault(f"{key} has no default to fill in (write {{property: {key}, value: ...}})")
    return fills


def _has_default(field: Field) -> bool:
    return field.default is not None or bool(field.default_from or field.always or field.stamp)


def _wrap(at: At, properties: _Properties) -> str | None:
    key = properties.key(at, "wrap")
    if key in properties.fields and "array" not in types_of(properties.schema(key or "")):
        at.fault(f"wrap makes {key} a list, and its field is none (give it type: array)")
    return key


def _old_path(at: At, properties: _Properties, scope: Scope) -> str:
    if at.value is None:
        return ""
    check_inside_vault(at, "move")
    if not at.value.endswith(".md"):
        at.fault(f"move needs the old path of a note (did you mean {at.value}/{{title}}.md?)")
    if "**" in at.value:
        at.fault("a * stands for one name (write a move for each depth)", needle="**")

    def present_name(found: re.Match[str]) -> str:
        renamed = properties.fields.get(properties.renames.get(found[0], ""))
        return renamed.name if renamed else found[0]

    template = re.sub(r"(?<=\{)[^{}|:]+", present_name, at.value).replace("*", f"{{{_ANY_NAME}}}")
    return scope.template(At(template, at.file, at.steps), "move", [_ANY_NAME])
