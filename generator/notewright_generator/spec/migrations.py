"""Checking a surface's migration steps, and resolving them to their joint effect.

Notes carry no version number, so the steps must leave a migrated note as it is. Steps that would
not are refused here.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from notewright.errors import suggestion
from notewright.model import (
    Field,
    Json,
    JsonObject,
    Schema,
    Surface,
    as_text,
    is_blank,
    slots_of,
    types_of,
)
from notewright_generator.spec.fields import checked_value
from notewright_generator.spec.inherit import Flat
from notewright_generator.spec.load import At
from notewright_generator.spec.scope import Scope, check_inside_vault

_KINDS = ("rename", "map", "fill", "wrap", "move")
_PLACEHOLDER_NAME = re.compile(r"(?<=\{)[^{}|:]+")
_ANY_NAME = "any name"
_SECOND_RUN = "so a second run would change it again"


@dataclass(frozen=True)
class Migration:
    """What all of a surface's steps come to. Properties go by the keys that they have today.

    `values` maps old values, as text, to new ones. A fill of None takes what the path says,
    or the field's default.
    """

    renames: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)
    fills: Mapping[str, Json] = field(default_factory=dict)
    wraps: Sequence[str] = ()
    old_paths: Sequence[str] = ()

    @property
    def keys(self) -> set[str]:
        """The properties that any step is about."""
        return {*self.renames.values(), *self.values, *self.fills, *self.wraps}


def resolve_migration(flat: Flat, surface: Surface, scope: Scope) -> Migration:
    """The joint effect of a surface's steps, with those that it inherits."""
    steps = _by_kind(flat.lists["migrations"])
    properties = _Properties(surface, scope, steps["rename"])
    values = _value_maps(steps["map"], properties)
    old_paths = []
    for at in steps["move"]:
        # A surface with a path of its own never lived at the old path of the one that it extends.
        is_own = at.file in (flat.document.file, flat["path"].file)
        if is_own and (path := _old_path(at["from"], properties, scope)):
            old_paths.append(path)
    in_paths: set[str] = set()
    for path in (*old_paths, *surface.paths):
        in_paths.update(slot.name for slot in slots_of(path))
    return Migration(
        renames=properties.renames,
        values=values,
        fills=_fills(steps["fill"], properties, values, in_paths),
        wraps=_wraps(steps["wrap"], properties),
        old_paths=old_paths,
    )


def _by_kind(steps: Sequence[At]) -> dict[str, list[At]]:
    found: dict[str, list[At]] = {kind: [] for kind in _KINDS}
    for step in steps:
        members = step.members()
        if len(members) > 1:
            step.fault(f"a step does one thing, not {' and '.join(members)} (start each with -)")
        for kind, at in members.items():
            if at.value is not None:
                found[kind].append(at)
    return found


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
            old = at["from"].value
            key = self.key(at["to"], "rename")
            if old in self.fields or old in self.match:
                at["from"].fault(f"{old} is still a property of {surface.name}, {_SECOND_RUN}")
            elif old in self.renames:
                at["from"].fault(f"{old} is renamed again further down (keep one step)")
            elif old and key:
                self.renames[old] = key

    def key(self, at: At, step: str) -> str | None:
        """Today's key of the property that a step names. None, reported, if there is none."""
        if at.value is None:
            return None
        found = self.renames.get(at.value) or self._keys.get(at.value)
        if found is None:
            close = suggestion(at.value, self._keys)
            at.fault(f"{step} names {at.value}, which is not a stored field{close}")
        return found

    def schema(self, key: str) -> Schema:
        """A property that only `match` names takes anything."""
        return self.fields[key].schema if key in self.fields else {}


def _value_maps(steps: Sequence[At], properties: _Properties) -> dict[str, JsonObject]:
    joined: dict[str, dict[str, At]] = {}
    for at in steps:
        if key := properties.key(at["property"], "map"):
            joined[key] = _chained(joined.get(key, {}), at["values"].members())
    return {key: _checked_map(key, each, properties.schema(key)) for key, each in joined.items()}


def _chained(earlier: Mapping[str, At], later: Mapping[str, At]) -> dict[str, At]:
    """One map that does what `earlier` and then `later` do."""
    joined = dict(later)
    for old, new in earlier.items():
        joined[old] = later.get(as_text(new.value), new)
    return joined


def _checked_map(key: str, places: Mapping[str, At], schema: Schema) -> JsonObject:
    item = schema.get("items", {}) if types_of(schema) == ["array"] else schema
    if isinstance(item, bool):
        item = {}
    values = {}
    for old, at in places.items():
        values[old] = None if at.value is None else checked_value(at, item, key)
    for old, new in values.items():
        if new is not None and values.get(as_text(new), new) != new:
            places[old].fault(f"{as_text(new)} is itself mapped to another value, {_SECOND_RUN}")
    return values


def _fills(
    steps: Sequence[At],
    properties: _Properties,
    values: Mapping[str, Mapping[str, Json]],
    in_paths: set[str],
) -> JsonObject:
    fills: JsonObject = {}
    for at in steps:
        named = at if isinstance(at.value, str) else at["property"]
        key = properties.key(named, "fill")
        if key is None:
            continue
        own = properties.fields.get(key)
        if not is_blank(at["value"].value):
            given = _after_map(at["value"], values.get(key, {}))
            fills.setdefault(key, checked_value(given, properties.schema(key), key))
        elif own and (_has_default(own) or own.name in in_paths):
            fills.setdefault(key, None)
        elif key in properties.match:
            fills.setdefault(key, properties.match[key])
        else:
            at.fault(f"{key} has no default to fill in (write {{property: {key}, value: ...}})")
    return fills


def _after_map(given: At, values: Mapping[str, Json]) -> At:
    items = [values.get(as_text(item), item) for item in given.listed()]
    return replace(given, value=items if isinstance(given.value, list) else items[0])


def _has_default(field: Field) -> bool:
    return field.default is not None or bool(field.default_from or field.always or field.stamp)


def _wraps(steps: Sequence[At], properties: _Properties) -> list[str]:
    keys = []
    for at in steps:
        key = properties.key(at, "wrap")
        if not key:
            continue
        if key in properties.fields and "array" not in types_of(properties.schema(key)):
            at.fault(f"wrap makes {key} a list, and its field is none (give it type: array)")
        if key not in keys:
            keys.append(key)
    return keys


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

    template = _PLACEHOLDER_NAME.sub(present_name, at.value)
    template = template.replace("*", f"{{{_ANY_NAME}}}")
    return scope.template(replace(at, value=template), "move", [_ANY_NAME])
