"""`identified_by`: some of a path's fields make two notes the same, whatever the others are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from notewright.errors import AmbiguousError, Fault
from notewright.markdown import slug
from notewright.model import (
    JsonObject,
    Schema,
    Surface,
    as_text,
    fits_match,
    match_path,
    note_fields,
    path_fields,
    same_name,
    slots_of,
)
from notewright.plugin import Feature, PendingWrite, ReadCall, SpecValue, WriteCall, hookimpl
from notewright_plugins.surfaces.kin import headline, readable, surface_paths


class IdentifiedBy(Feature):
    options_schema: ClassVar[Schema] = {
        "description": "The path fields that make two notes the same, whatever the others are.",
        "type": "array",
        "items": {"type": "string"},
    }

    def check_spec(self, options: SpecValue, surface: Surface) -> list[str]:
        in_path = {field.name for field in path_fields(surface)}
        names = []
        for each in options:
            name = each.field_name("identified_by")
            if name and name in in_path:
                names.append(name)
            elif name:
                each.fault(f"identified_by names {name}, which is not in the path")
        if names and surface.idempotency == "suffix":
            options.fault(
                "with idempotency: suffix no two notes are the same (remove identified_by)"
            )
        return names

    def place(self, call: WriteCall, write: PendingWrite, names: Sequence[str]) -> PendingWrite:
        if not names:  # a surface may empty the list that it inherits
            return write
        path, naming = _same_note(call, write, names)
        return replace(write, path=path, values={**write.values, **naming})


def _same_note(call: ReadCall, write: PendingWrite, names: Sequence[str]) -> tuple[str, JsonObject]:
    """Where the note with these identifying values is, and the path fields that name it there."""
    surface, path, values = write.surface, write.path, write.values
    if call.notes.read(path) is not None:
        return path, {}
    planned = match_path(surface, call.relative(path)) or {}
    wanted = {
        name: {slug(as_text(each[name])) for each in (values, planned) if name in each}
        for name in names
    }
    # A person may name a file anything, and give the note's title in its heading.
    titles = {slot.name for each in surface.paths for slot in slots_of(each.rpartition("/")[2])}
    titles &= {field.name for field in surface.fields if not field.stored}
    by_name: dict[str, JsonObject] = {}
    by_heading: dict[str, JsonObject] = {}
    for other in surface_paths(call, surface):
        spelled = match_path(surface, call.relative(other)) or {}
        differing = {
            name for name in wanted if slug(as_text(spelled.get(name))) not in wanted[name]
        }
        if len(differing) > 1 or differing - titles:
            continue
        note = readable(call.notes, other) if differing else call.notes.note(other)
        if note and fits_match(surface, note):
            held = spelled | note_fields(surface, call.relative(other), note)
            known_as = held | dict.fromkeys(differing, headline(note))
            if all(same_name(known_as[name], values.get(name)) for name in wanted):
                kept = {f.name for f in path_fields(surface)} - (wanted.keys() - differing)
                (by_heading if differing else by_name)[other] = {
                    name: held[name] for name in kept if name in held
                }
    found = by_name or by_heading
    if len(found) > 1:
        message = f"has this {' and '.join(wanted)}"
        faults = [Fault("candidate", message, path=other) for other in found]
        raise AmbiguousError.of(faults, hint="Write to where one of them is.")
    for other, naming in found.items():
        call.warn("same_note", f"{other} is the same {surface.name}, and stays where it is")
        return other, naming
    return path, {}


@hookimpl
def notewright_features() -> Mapping[str, Feature]:
    return {"identified_by": IdentifiedBy()}
