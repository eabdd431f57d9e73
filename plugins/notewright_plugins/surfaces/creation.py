"""The values of a new note: what was given, then its number, defaults and stamps."""

from __future__ import annotations

from collections.abc import Mapping

from notewright.model import Field, Json, JsonObject, Surface, match_path, with_defaults
from notewright.plugin import ReadCall


def creation_values(
    call: ReadCall, surface: Surface, given: Mapping[str, Json], body: str | None = None
) -> JsonObject:
    """Every value that the templates of a new note can use, by name."""
    values: JsonObject = {}
    for field in surface.fields:
        if field.sequence:
            values[field.name] = _next_number(call, surface, field)
    values |= {**given, "body": body}
    return with_defaults(surface, values, call.template_values)


def _next_number(call: ReadCall, surface: Surface, field: Field) -> int:
    """One more than the highest in use. The vault's lock keeps two writers from one number."""
    numbers = [0]
    for path in call.paths_of(surface):
        spelled = match_path(surface, call.relative(path)) or {}
        numbers.append(spelled.get(field.name, 0))
    return max(numbers) + 1
