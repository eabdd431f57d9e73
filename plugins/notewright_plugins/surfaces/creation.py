"""The values of a new note: what was given, then its number, defaults and stamps."""

from __future__ import annotations

from collections.abc import Mapping

from notewright._engine.call import Call
from notewright.model import Field, Json, JsonObject, Surface, match_path, with_defaults


def creation_values(call: Call, surface: Surface, given: Mapping[str, Json]) -> JsonObject:
    """Every value that the templates of a new note can use, by name."""
    values: JsonObject = {}
    for field in surface.fields:
        if field.sequence:
            values[field.name] = _next_number(call, surface, field)
    values |= {**given, "body": call.arguments.get(surface.body.argument)}
    return with_defaults(surface, values, call.template_values)


def _next_number(call: Call, surface: Surface, field: Field) -> int:
    """One more than the highest in use. The vault's lock keeps two writers from one number."""
    numbers = [0]
    for path in call.spellings.paths_of(surface):
        spelled = match_path(surface, call.relative(path)) or {}
        numbers.append(spelled.get(field.name, 0))
    return max(numbers) + 1
