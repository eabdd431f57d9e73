"""The values of a new note: what was given, then defaults, stamps and its number."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from notewright.model._stored import as_list, loosely
from notewright.model._template import is_blank, render_first, slots_of

if TYPE_CHECKING:
    from notewright.model._catalog import Field, Surface


def stamp(field: Field, context: Mapping[str, Any]) -> str:
    return str(context["now" if field.schema.get("format") == "date-time" else "today"])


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
