"""Reading and listing a surface's notes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from notewright.errors import NotewrightError, NotFoundError, ValidationError
from notewright.markdown import Note, version_of
from notewright.model import (
    claims,
    fits_match,
    is_note,
    note_fields,
    other_identity,
    render_path,
    safe_parts,
    surface_faults,
)
from notewright.results import RawNote
from notewright_plugins.surfaces import cautions
from notewright_plugins.surfaces.cloud import warn_of_stubs
from notewright_plugins.surfaces.creation import creation_values

if TYPE_CHECKING:
    from notewright._engine.call import Call
    from notewright.model import Surface


def read_surface(call: Call, surface: Surface) -> Any:
    given = dict(call.arguments)
    if (named := given.pop("path", None)) is None:
        path = call.locate(render_path(surface, creation_values(call, surface, given) | given))
    elif given:
        raise ValidationError.one("path", f"give either path or {', '.join(given)}", field="path")
    else:
        path = _named_path(call, named)
    note = call.plan.note(path)
    if note is None:
        raise NotFoundError(f"there is no {surface.name} at {path}")
    relative = call.relative(path)
    if call.plan.stored.is_template(path) or not claims(surface, relative, note):
        call.warn(f"{path} is not a {surface.name}")
        for warning in cautions.spelling_warnings(note, surface.match):
            call.warn(warning)
        return _raw(note)
    if given and (difference := other_identity(surface, relative, note, given)):
        raise NotFoundError(f"{path} is another {surface.name}: {difference}")
    return _typed(call, surface, note)


def _named_path(call: Call, named: str) -> str:
    """A path is taken from the pack's base, unless it leads from the root to a note of the pack."""
    name = "/".join(safe_parts(named if is_note(named) else f"{named}.md"))
    if not call.base or name.startswith(f"{call.base}/"):
        return call.plan.locate(name)
    from_base = call.locate(name)
    if call.plan.read(from_base) is not None:
        return from_base
    from_root = call.plan.locate(name)
    is_reached_from_base = call.relative(from_root) != from_root
    return from_root if is_reached_from_base else from_base


def list_surface(call: Call, surface: Surface) -> list[Any]:
    notes = list(surface_notes(call, surface))
    warn_of_stubs(call, surface)
    start = call.arguments.get("offset", 0)
    end = start + (call.arguments.get("limit") or len(notes))
    if end < len(notes):
        call.warn(f"{len(notes) - end} more of {len(notes)}; ask again with offset {end}")
    return [_typed(call, surface, note) for note in notes[start:end]]


def surface_notes(call: Call, surface: Surface) -> Iterator[Note]:
    """The surface's notes in order of path. One that cannot be read is a warning."""
    is_template = call.plan.stored.is_template
    paths = [path for path in call.spellings.paths_of(surface) if not is_template(path)]
    for path, data in call.plan.read_many(paths):
        try:
            if isinstance(data, NotewrightError):
                raise data
            note = Note.from_bytes(path, data)
            if not surface.match or (note.properties and fits_match(surface, note)):
                yield note
            else:
                for warning in cautions.spelling_warnings(note, surface.match):
                    call.warn(warning)
        except NotewrightError as error:
            call.warn(error.message)


def _raw(note: Note) -> RawNote:
    return RawNote(
        note.path, version_of(note.text.encode()) or "", note.properties_or_empty, note.body
    )


def _typed(call: Call, surface: Surface, note: Note) -> Any:
    governor = call.governor
    faults = surface_faults(surface, governor.relative(note.path), note)
    for fault in faults:
        call.warn(str(fault))
    for warning in cautions.surface_warnings(surface, note):
        call.warn(warning)
    raw = _raw(note)
    if faults:
        return raw
    fields = note_fields(surface, governor.relative(note.path), note)
    data = {"path": raw.path, "version": raw.version, **fields, "body": raw.body}
    try:
        return data if call.model is None else call.model.model_validate(data)
    except ValueError as error:  # pydantic is stricter than the schema about a few formats
        call.warn(f"{note.path}: {error}")
        return raw
