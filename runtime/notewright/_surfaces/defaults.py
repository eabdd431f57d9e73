"""The values of a new note: what was given, then defaults, stamps and its number."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from notewright._surfaces.paths import match_path
from notewright._surfaces.stored import as_list, loosely
from notewright._text.template import is_blank, render_first, slots_of

if TYPE_CHECKING:
    from notewright._catalog import Field, Surface
    from notewright._planning.call import Call


def stamp(field: Field, context: Mapping[str, Any]) -> str:
    return str(context["now" if field.schema.get("format") == "date-time" else "today"])


def creation_values(call: Call, surface: Surface, given: Mapping[str, Any]) -> dict[str, Any]:
    numbers = {f.name: _next_number(call, surface, f) for f in surface.fields if f.sequence}
    body = call.arguments.get(surface.body.argument)
    return with_defaults(surface, {**numbers, **given, "body": body}, call.template_values)


def with_defaults(
    surface: Surface, given: Mapping[str, Any], context: Mapping[str, Any]
) -> dict[str, Any]:
    """Every value that the surface's templates can use, by name."""
    own = {field.name for field in surface.fields}
    values = {name: value for name, value in context.items() if name not in own}
    values |= {name: value for name, value in given.items() if not is_blank(value)}
    for field in surface.fields:
        if field.stamp:
            values[field.name] = stamp(field, context)
        elif field.default is not None:
            values.setdefault(field.name, field.default)
    # A default may use one that is declared after it; the generator has refused cycles.
    waiting = [f for f in surface.fields if f.name not in values and (f.default_from or f.computed)]
    while waiting:
        field = next((f for f in waiting if not _uses_any(f, waiting)), waiting[0])
        waiting.remove(field)
        value = render_first(field.default_from or field.computed, {**context, **values})
        if value is not None:
            values[field.name] = as_list(value) if field.schema.get("type") == "array" else value
    for field in surface.fields:
        if field.always:
            items = [*field.always, *as_list(values.get(field.name))]
            values[field.name] = list({loosely(item): item for item in items}.values())
    return values


def _uses_any(field: Field, others: list[Field]) -> bool:
    used = {slot.name for each in (*field.default_from, *field.computed) for slot in slots_of(each)}
    return any(other.name in used for other in others if other is not field)


def _next_number(call: Call, surface: Surface, field: Field) -> int:
    """One more than the highest in use. The vault's lock keeps two writers from one number."""
    numbers = [0]
    for path in call.spellings.paths_of(surface):
        numbers.append((match_path(surface, call.relative(path)) or {}).get(field.name, 0))
    return max(numbers) + 1
