"""One note under one surface's migration: its new properties, and the path that it should have."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from notewright.errors import NotewrightError, ValidationError
from notewright.markdown import Note, fold, rename_property, same_value, set_properties
from notewright.model import (
    Surface,
    as_list,
    as_text,
    date_keys,
    is_blank,
    loosely,
    match_path,
    note_fields,
    render_path,
    schema_faults,
    with_defaults,
)
from notewright_generator.spec.migrations import Migration

_LINK = re.compile(r"\[\[([^|#\]]+)([|#][^\]]*)?\]\]")


@dataclass(frozen=True)
class Converted:
    """`target` is where the note is to move, as the pack spells paths."""

    note: Note
    target: str | None


def mapped(value: Any, values: Mapping[str, Any]) -> Any:
    """One value after a `map`. A link is known by its note, and keeps its heading and its text."""
    if value is None or isinstance(value, (list, dict)):
        return value
    text = as_text(value)
    if text in values:
        return values[text]
    if link := _LINK.fullmatch(text):
        name = loosely(f"[[{link[1]}]]")
        for old, new in values.items():
            if loosely(old) == name:
                whole = _LINK.fullmatch(as_text(new))
                return f"[[{whole[1]}{link[2] or ''}]]" if whole and not whole[2] else new
    return value


def _all_mapped(value: Any, values: Mapping[str, Any]) -> Any:
    if not isinstance(value, list):
        return mapped(value, values)
    pairs = [(item, mapped(item, values)) for item in value]
    held = [old for old, new in pairs if same_value(old, new)]
    items = []
    for old, new in pairs:
        if same_value(old, new):
            items.append(old)
        elif new is not None and not any(same_value(new, other) for other in held):
            held.append(new)
            items.append(new)
    return items


class Converter:
    """`context` holds what any template can use, such as today's date."""

    def __init__(self, surface: Surface, migration: Migration, context: Mapping[str, Any]) -> None:
        self.surface, self.migration, self._context = surface, migration, context
        self._former = replace(surface, paths=migration.old_paths)
        self._names = {field.key: field.name for field in surface.fields if field.stored}

    def reaches(self, relative: str) -> bool:
        """Whether a note at this path can be one of the surface's, old or new."""
        return any(match_path(each, relative) is not None for each in (self._former, self.surface))

    def convert(self, note: Note, relative: str) -> Converted | None:
        """None for a note of another kind. Raises for one of this kind that cannot be converted."""
        if not self._is_of_kind(note):
            return None
        for old, new in self.migration.renames.items():
            note = _renamed(note, old, new)
        note = self._with_new_values(note)
        is_placed = self._is_placed(note, relative)
        layout = self.surface if is_placed else self._former
        spelled = match_path(layout, relative) or {}
        note = self._filled(note, spelled | note_fields(layout, relative, note))
        values = note_fields(layout, relative, note)
        if faults := [f for f in schema_faults(self._touched, values, "property") if f.field]:
            raise ValidationError.of(faults)
        return Converted(note, None if is_placed else render_path(self.surface, spelled | values))

    @cached_property
    def _touched(self) -> dict[str, Any]:
        """The surface's schema, less the properties that no step is about."""
        names = {self._names.get(key) for key in self.migration.keys}
        schema = self.surface.schema
        return {
            "properties": {k: v for k, v in schema["properties"].items() if k in names},
            "required": [name for name in schema["required"] if name in names],
        }

    def _is_of_kind(self, note: Note) -> bool:
        """Whether the note fits `match` once the steps have run, since they may be about that."""
        steps, properties = self.migration, note.properties
        for key, wanted in self.surface.match.items():
            spellings = [key, *(old for old, new in steps.renames.items() if new == key)]
            held = [item for each in spellings for item in as_list(properties.get(each))]
            held = _all_mapped(held, steps.values.get(key, {}))
            if not held and key in steps.fills:
                held = as_list(steps.fills[key] or wanted)
            if not {*map(loosely, as_list(wanted))} <= {*map(loosely, held)}:
                return False
        return True

    def _with_new_values(self, note: Note) -> Note:
        steps = self.migration
        for key in [key for key in (*steps.values, *steps.wraps) if key in note.properties]:
            old = note.properties.get(key)
            new = _all_mapped(old, steps.values.get(key, {}))
            if key in steps.wraps and not (is_blank(new) or isinstance(new, list)):
                note = _wrapped(note, key, new, date_keys(self.surface))
            elif not same_value(old, new):
                note = set_properties(note, {key: new}, date_keys(self.surface))
        return note

    def _filled(self, note: Note, values: Mapping[str, Any]) -> Note:
        fills = {k: v for k, v in self.migration.fills.items() if is_blank(note.properties.get(k))}
        if not fills:
            return note
        defaults = with_defaults(self.surface, {**values, "body": note.body}, self._context)
        for key in [key for key, value in fills.items() if value is None]:
            fills[key] = defaults.get(self._names[key])
            if fills[key] is None:
                message = f"the default of {key} needs a value that this note lacks"
                raise ValidationError.one("fill", message, field=key)
        return set_properties(note, fills, date_keys(self.surface))

    def _is_placed(self, note: Note, relative: str) -> bool:
        """A path can fit the old template and the new; then only the note's own fields can tell."""
        if match_path(self._former, relative) is None:
            return True
        spelled = match_path(self.surface, relative)
        if spelled is None:
            return False
        try:
            own = render_path(self.surface, spelled | note_fields(self.surface, relative, note))
        except NotewrightError:
            return False
        numbered = re.escape(self.surface.suffix).replace(re.escape("{n}"), r"\d+")
        ending = f"(?:{numbered})?" * (self.surface.idempotency == "suffix") + r"\.md"
        stem, path = fold(own).removesuffix(".md"), fold(relative)
        return path.startswith(stem) and re.fullmatch(ending, path[len(stem) :]) is not None


def _renamed(note: Note, old: str, new: str) -> Note:
    properties = note.properties
    if old in properties and new in properties:
        if is_blank(properties[old]) or same_value(properties[old], properties[new]):
            return set_properties(note, {old: None})
        if not is_blank(properties[new]):
            message = f"has both {old} and {new}, with different values"
            raise ValidationError.one("both", message, line=note.line_of_property(old))
        note = set_properties(note, {new: None})
    return rename_property(note, old, new)


def _wrapped(note: Note, key: str, value: Any, dates: set[str]) -> Note:
    """A number keeps its own characters: written anew, `01234` and `1.10` would lose some."""
    assert note.tree
    assert note.block
    node = note.tree.pairs()[key][1]
    if node.kind != "scalar" or isinstance(value, str) or not same_value(value, node.value):
        return set_properties(note, {key: [value]}, dates)
    start, end = note.block[0] + node.start, note.block[0] + node.end
    return Note(note.path, f"{note.text[:start]}[{note.text[start:end]}]{note.text[end:]}")
