"""Planning a surface's write: the path, what is there already, and the policy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from notewright.errors import (
    CollisionError,
    NotFoundError,
    ProtectedError,
    ValidationError,
)
from notewright.markdown import same_value, set_properties
from notewright.model import (
    Json,
    as_list,
    as_text,
    computed_properties,
    date_keys,
    fits_match,
    is_blank,
    loosely,
    match_path,
    note_fields,
    other_identity,
    path_fields,
    property_fields,
    render_path,
    same_name,
    slots_of,
    stamp,
)
from notewright.plugin import Merge, PendingWrite
from notewright_plugins.sections import own_text as sections
from notewright_plugins.surfaces import bodies, cautions
from notewright_plugins.surfaces.creation import creation_values
from notewright_plugins.surfaces.kin import previous_link

if TYPE_CHECKING:
    from notewright.markdown import Note
    from notewright.model import Field, Surface
    from notewright.plugin import WriteCall

_ALWAYS_LISTS = ("tags", "aliases", "cssclasses")
_CHARACTERS_SHOWN = 2000


def write_surface(call: WriteCall, surface: Surface, arguments: Mapping[str, Json]) -> str:
    """Plan the note for these checked arguments, and return its path."""
    given = {f.name: arguments[f.name] for f in surface.fields if f.name in arguments}
    policy = surface.idempotency if "mode" in given else arguments.get("mode", surface.idempotency)
    _check_edits(surface, policy, arguments)
    features = [
        (call.plugins.feature(name, call.pack, options), options)
        for name, options in surface.features.items()
    ]
    write = PendingWrite(surface, given)
    for feature, options in features:
        write = feature.prepare(call, write, options)
    values = creation_values(call, surface, write.given, arguments.get(surface.body.argument))
    write = replace(write, path=call.locate(render_path(surface, values)), values=values)
    for feature, options in features:
        write = feature.place(call, write, options)
    write = replace(write, path=_usable_path(call, write, policy))
    write = _with_template_values(write, previous_link(call, write))
    for feature, options in features:
        write = _with_template_values(write, feature.template_values(call, write, options))
    call.plan.put(_written(call, write, policy, arguments.get("edits", ())), surface=surface)
    for feature, options in features:
        feature.finish(call, write, options)
    return write.path


def _usable_path(call: WriteCall, write: PendingWrite, policy: str) -> str:
    surface, path = write.surface, call.notes.locate(write.path)
    if policy == "suffix":
        path = call.notes.free_path(path, surface.suffix)
    if call.notes.is_template(path):
        message = f"a template folder holds no {surface.name} notes"
        raise ProtectedError.one("template", message, path=path)
    if policy == "error" and call.notes.read(path) is not None:
        raise _taken(call, surface, path)
    return path


def _with_template_values(write: PendingWrite, further: Mapping[str, Json]) -> PendingWrite:
    return replace(write, values={**write.values, **further}) if further else write


def _written(call: WriteCall, write: PendingWrite, policy: str, edits: Json) -> Note:
    surface, path, values = write.surface, write.path, write.values
    existing = call.notes.note(path)
    if existing is None:
        if policy == "patch":
            raise NotFoundError.one("mode", "there is no note to patch", field="mode", path=path)
        return _created(call, surface, path, dict(values), policy)
    _check_identity(call, surface, existing, values)
    for warning in cautions.surface_warnings(surface, existing):
        call.warn("letter_case", warning)
    if policy == "skip":
        return _skipped(call, write, existing)
    return _updated(call, surface, existing, write.given, values, policy, edits)


def _taken(call: WriteCall, surface: Surface, path: str) -> Exception:
    """Where the caller can choose a mode, the note is shown to choose by."""
    modes = call.operation.input["properties"].get("mode", {}).get("enum")
    note = (
        call.notes.note(path) if modes and all(f.name != "mode" for f in surface.fields) else None
    )
    if note is None:
        return _collision(path, f"this {surface.name} already exists, and is never overwritten")
    # Whole lines, so that a secret is never cut into something that masking would miss.
    shown = note.body[: note.body.find("\n", _CHARACTERS_SHOWN) + 1 or None].strip()
    more = "\n[...]" * (shown != note.body.strip())
    hint = f"Give the mode {' or '.join(modes)}, or choose another name. It says:\n\n{shown}{more}"
    return CollisionError.one("exists", f"this {surface.name} already exists", path=path, hint=hint)


def _check_edits(surface: Surface, policy: str, arguments: Mapping[str, Json]) -> None:
    has_edits = "edits" in arguments and surface.field("edits") is None
    if has_edits != (policy == "patch"):
        raise ValidationError.one("mode", "edits go with the mode patch", field="edits")
    if has_edits and arguments.get(surface.body.argument):
        message = f"a patch takes edits, not {surface.body.argument}"
        raise ValidationError.one("mode", message, field=surface.body.argument)


def _collision(path: str, message: str) -> Exception:
    hint = "Nothing was changed. Read that note, or choose another name."
    return CollisionError.one("exists", message, path=path, hint=hint)


def _check_identity(
    call: WriteCall, surface: Surface, note: Note, values: Mapping[str, Any]
) -> None:
    """A note at the path is the same note only if it fits `match` and has the same path fields."""
    if surface.match and note.properties is not None and not fits_match(surface, note):
        wanted = ", ".join(f"{key}: {as_text(value)}" for key, value in surface.match.items())
        reasons = "; ".join(
            [f"it lacks {wanted}", *cautions.spelling_warnings(note, surface.match)]
        )
        raise _collision(note.path, f"exists and is not a {surface.name} ({reasons})")
    if difference := other_identity(surface, call.relative(note.path), note, values):
        raise _collision(note.path, difference)


def _created(
    call: WriteCall, surface: Surface, path: str, values: dict[str, Any], policy: str
) -> Note:
    note = bodies.first_body(
        surface, bodies.starting_note(call, surface, path, values), values, policy
    )
    lossy = _lost_in_path(surface, values)
    updates: dict[str, Any] = dict.fromkeys(surface.match)
    for field in surface.fields:
        value = values.get(field.name)
        if (field.stored or field.name in lossy) and not is_blank(value):
            is_additive = field.merge.name == "union" and isinstance(value, list)
            updates[field.key] = (
                _with_items(note.properties.get(field.key), value or []) if is_additive else value
            )
    for key, wanted in surface.match.items():
        value = updates[key] or note.properties.get(key)
        if _is_list(call, surface, key, wanted, value):
            updates[key] = _with_items(value, as_list(wanted))
        else:
            updates[key] = wanted
    _check_match(surface, values)
    held = property_fields(surface, note) | values
    updates |= computed_properties(surface, note, held, call.template_values, is_new=True)
    return _with_properties(call, surface, note, updates)


def _with_properties(
    call: WriteCall, surface: Surface, note: Note, updates: Mapping[str, Any]
) -> Note:
    cautions.warn_of_properties(call, note, updates)
    return set_properties(note, updates, date_keys(surface))


def _check_match(surface: Surface, values: Mapping[str, Any]) -> None:
    for field in surface.fields:
        value, wanted = values.get(field.name), surface.match.get(field.key)
        if not (is_blank(value) or wanted is None or isinstance(value, list)) and (
            loosely(value) != loosely(wanted)
        ):
            message = f"{field.name} of a {surface.name} is always {as_text(wanted)}"
            raise ValidationError.one("match", message, field=field.name)


def _is_list(call: WriteCall, surface: Surface, key: str, wanted: Any, value: Any) -> bool:
    declared = (field.schema.get("type") for field in surface.fields if field.key == key)
    return (
        isinstance(wanted, list)
        or isinstance(value, list)
        or key in _ALWAYS_LISTS
        or next(declared, call.notes.stored.property_type(key)) in ("array", "multitext")
    )


def _with_items(old: Any, items: list[Any]) -> list[Any]:
    kept = [item for item in as_list(old) if item is not None]
    known = set(map(loosely, kept))
    return kept + [item for item in items if loosely(item) not in known]


def _lost_in_path(surface: Surface, values: Mapping[str, Any]) -> set[str]:
    """Unstored fields that the path cannot give back, such as `C#` in `C.md`: these are stored."""
    unstored = [f.name for f in path_fields(surface) if not (f.stored or f.is_date)]
    spelled = (unstored and match_path(surface, render_path(surface, values))) or {}
    return {n for n in unstored if n in spelled and not same_name(values[n], spelled[n])}


def _skipped(call: WriteCall, write: PendingWrite, note: Note) -> Note:
    surface, given = write.surface, write.given
    held = note_fields(surface, call.relative(note.path), note)
    naming = path_fields(surface)
    unused = [
        field.name
        for field in surface.fields
        if field.stored and field not in naming and not is_blank(given.get(field.name))
        if not same_value(given[field.name], held.get(field.name))
    ]
    if not _has_text(note, write.values.get("body") or ""):
        unused.append(surface.body.argument)
    if unused:
        call.warn("exists", f"{note.path} exists and was left alone; not used: {', '.join(unused)}")
    return note


def _has_text(note: Note, text: str) -> bool:
    return " ".join(text.split()) in " ".join(note.body.split())


def _updated(
    call: WriteCall,
    surface: Surface,
    existing: Note,
    given: Mapping[str, Any],
    fresh: Mapping[str, Any],
    policy: str,
    edits: Json,
) -> Note:
    _check_match(surface, given)
    held = note_fields(surface, call.relative(existing.path), existing)
    naming = {field.name for field in path_fields(surface)}
    updates, merged = {}, dict(held)
    for field in surface.fields:
        # The note keeps its own spelling of what names it.
        if field.stored and field.is_argument and not (field.name in naming and field.name in held):
            value = _merged(call, surface, field, existing, held, given, fresh)
            if value is not None:
                updates[field.key] = merged[field.name] = value
    values = {**fresh, **merged}
    for slot in (slot for template in surface.paths for slot in slots_of(template)):
        is_slug = slot.filters and values.get(slot.name) == slot.value(given)
        if slot.name in given and (
            is_slug or slot.name in surface.features.get("identified_by", ())
        ):
            values[slot.name] = given[slot.name]  # a file's name is no spelling for a heading
    if policy == "append":  # an entry tells what this call brought, whatever the note has kept
        values |= {name: v for name, v in given.items() if name not in naming and not is_blank(v)}
    note = _updated_body(call, surface, existing, values, policy, edits)
    if note.text == existing.text and not updates:
        return existing
    for field in surface.fields:
        if field.stamp == "updated" and field.stored:
            updates[field.key] = merged[field.name] = stamp(field, call.template_values)
    updates |= computed_properties(surface, note, merged, call.template_values)
    return _with_properties(call, surface, note, updates) if updates else note


def _merged(
    call: WriteCall,
    surface: Surface,
    field: Field,
    note: Note,
    held: Mapping[str, Any],
    given: Mapping[str, Any],
    fresh: Mapping[str, Any],
) -> Any:
    """The field's new value, or None if its bytes are to stay."""
    old = held.get(field.name)
    is_list = field.schema.get("type") == "array"
    if isinstance(old, (list, dict)):  # as stored, so that the items which stay are not respelled
        old = as_list(note.properties[field.key]) if is_list else note.properties[field.key]
    rule = call.plugins.merge_rule(field.merge.name, call.pack, field.merge.options)
    new, default = given.get(field.name), None if field.name in given else fresh.get(field.name)
    value = rule.merge(
        Merge(
            field.name,
            old,
            new,
            default,
            held,
            given,
            field.merge.options,
            partial(call.warn, "merge"),
        )
    )
    if value is None or (old is None and is_blank(value)):
        return None
    if is_list and isinstance(value, list) and not same_value(value, old):
        value = _with_items(value, [*field.always, *as_list(surface.match.get(field.key))])
    return None if same_value(value, old) or same_value(value, held.get(field.name)) else value


def _updated_body(
    call: WriteCall,
    surface: Surface,
    note: Note,
    values: Mapping[str, Any],
    policy: str,
    edits: Json,
) -> Note:
    text = values.get("body")
    if policy == "patch":
        return sections.apply_edits(note, edits)
    if policy == "append":
        return bodies.appended(surface, note, values)
    if is_blank(text):
        return note
    if policy == "replace":
        return bodies.replaced(surface, note, values)
    if not note.body.strip():
        return bodies.first_body(surface, note, values, policy)
    if not _has_text(note, str(text)):
        call.warn(
            "body_unused",
            f"{note.path} keeps its body; the {surface.body.argument} given was not used",
        )
    return note
