"""A stored note seen through a surface: whether it is one, its fields, and its faults."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from notewright.errors import Fault, LimitError, NotewrightError, UnreadableError
from notewright.markdown import set_properties
from notewright.markdown._names import fold, identity, link_key
from notewright.model._path_templates import match_path, path_fields, render_path
from notewright.model._template import as_text, is_blank, render_first
from notewright.model._tidy import types_of
from notewright.model._vocabulary import Vocabularies

if TYPE_CHECKING:
    from notewright.markdown._note import Note
    from notewright.model._catalog import Surface


def loosely(value: Any) -> str:
    """A value as Obsidian compares it: a link by its note's name, and a tag without `#` or case."""
    text = as_text(value).strip()
    if text.startswith("[[") and text.endswith("]]"):
        target = text[2:-2].partition("|")[0].rpartition("/")[2].strip()
        return f"[[{link_key(target).removesuffix('.md')}]]"
    return fold(text.removeprefix("#"))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if is_blank(value) else [value]


def fits_match(surface: Surface, note: Note) -> bool:
    return not surface.match or all(
        {*map(loosely, as_list(wanted))}
        <= {*map(loosely, as_list(note.properties_or_empty.get(key)))}
        for key, wanted in surface.match.items()
    )


def claims(surface: Surface, relative: str, note: Note) -> bool:
    return match_path(surface, relative) is not None and fits_match(surface, note)


def property_fields(surface: Surface, note: Note) -> dict[str, Any]:
    """The fields that the frontmatter holds, by name. Blank ones are absent."""
    pairs = note.tree.pairs() if note.properties_or_empty and note.tree else {}
    values = {}
    for field in surface.fields:
        if field.key in pairs and not is_blank((node := pairs[field.key][1]).value):
            values[field.name] = _as_declared(node.value, node.spelled(), field.schema)
    return values


def note_fields(surface: Surface, relative: str, note: Note) -> dict[str, Any]:
    """The fields of `note`; those that are not stored are read back from its path."""
    return dict(_read(surface, relative, note))


@lru_cache(maxsize=8)  # one write asks about one note many times over
def _read(surface: Surface, relative: str, note: Note) -> dict[str, Any]:
    held, spelled = property_fields(surface, note), match_path(surface, relative) or {}
    values = {f.name: held[f.name] for f in surface.fields if f.stored and f.name in held}
    for field in surface.fields:
        if not field.stored and field.name in spelled:
            values[field.name] = spelled[field.name]
            # A name that the file system could not hold whole was kept as a property.
            kept = held.get(field.name)
            if isinstance(kept, str) and _is_path_of(
                surface, spelled | {field.name: kept}, relative
            ):
                values[field.name] = kept
    return values


def same_name(left: Any, right: Any) -> bool:
    return identity(as_text(left)) == identity(as_text(right))


def other_identity(
    surface: Surface, relative: str, note: Note, values: Mapping[str, Any]
) -> str | None:
    """How the note at this path is about something else than `values`, if it is."""
    held = (match_path(surface, relative) or {}) | note_fields(surface, relative, note)
    for field in path_fields(surface):
        mine, theirs = values.get(field.name), held.get(field.name)
        if not (field.is_date or mine is None or theirs is None or same_name(mine, theirs)):
            return f'its {field.key} is "{as_text(theirs)}", not "{as_text(mine)}"'
    return None


def _is_path_of(surface: Surface, values: Mapping[str, Any], relative: str) -> bool:
    try:
        return fold(relative).startswith(fold(render_path(surface, values)).removesuffix(".md"))
    except NotewrightError:
        return False


def _as_declared(value: Any, spelled: Any, schema: Any) -> Any:
    """Read what people store: one value for a list, `#tag`, and a number where text is meant."""
    types = types_of(schema)
    if types == ["array"]:
        items = zip(as_list(value), as_list(spelled), strict=True)
        return [_as_declared(*item, schema.get("items")) for item in items if item[0] is not None]
    if isinstance(value, dict) and types == ["object"]:
        declared, others = schema.get("properties", {}), schema.get("additionalProperties")
        return {
            key: _as_declared(item, spelled[key], declared.get(key, others))
            for key, item in value.items()
            if item is not None
        }
    if types == ["string"] and isinstance(spelled, str):
        return spelled.removeprefix("#") if schema.get("format") == "tag" else spelled
    return value


def other_spelling(note: Note, key: str) -> str | None:
    """The property that `note` has in the place of `key`, which differs in letter case alone."""
    properties = note.properties_or_empty
    if key in properties:
        return None
    return next((other for other in properties if fold(other) == fold(key)), None)


def surface_faults(
    surface: Surface, relative: str, note: Note, vocabularies: Vocabularies | None = None
) -> list[Fault]:
    """How `note` breaks the surface's schema and the pack's vocabularies."""
    try:
        note.properties  # noqa: B018 - raises if the frontmatter is broken
    except UnreadableError as error:
        return [replace(fault, message="broken frontmatter") for fault in error.details]
    except LimitError as error:
        return [Fault("limit", error.message, path=note.path)]
    values = note_fields(surface, relative, note)
    faults = surface.faults_of(values)
    if vocabularies:
        faults += vocabularies.check(surface.schema, values)[0]
    keys = {field.name: field.key for field in surface.fields}

    def placed(fault: Fault) -> Fault:
        name = (fault.field or "").partition("[")[0].partition(".")[0]
        key = keys.get(name, name)
        line = note.line_of_property(other_spelling(note, key) or key)
        return replace(fault, path=note.path, line=line)

    return [placed(fault) for fault in faults]


def date_keys(surface: Surface) -> set[str]:
    return {field.key for field in surface.fields if field.is_date}


def body_links(note: Note) -> list[str]:
    """The sorted, distinct bare targets of the body's links."""
    if "[" not in note.body:
        return []
    links = note.markdown.body_links
    return sorted(
        {link.target.removesuffix(".md") for link in links if link.target and not link.embed}
    )


def computed_properties(
    surface: Surface,
    note: Note,
    held: Mapping[str, Any],
    context: Mapping[str, Any],
    *,
    is_new: bool = False,
) -> dict[str, Any]:
    """The computed properties that are out of date, for the fields `held` and this note's body."""
    computed = [field for field in surface.fields if field.computed and field.stored]
    values = {**context, **held, "body": note.body}
    if any("body_links" in template for field in computed for template in field.computed):
        values["body_links"] = body_links(note)
    updates = {}
    for field in computed:
        value = values[field.name] = render_first(field.computed, values)
        if value is None and types_of(field.schema) == ["array"]:
            value = [] if is_new or field.name in held else None
        if value is not None and value != held.get(field.name):
            updates[field.key] = value
    return updates


def with_computed(surface: Surface, relative: str, note: Note, context: Mapping[str, Any]) -> Note:
    """`note` with its computed fields brought up to date, after something else has changed it."""
    held = note_fields(surface, relative, note)
    updates = computed_properties(surface, note, held, context)
    return set_properties(note, updates, date_keys(surface)) if updates else note
