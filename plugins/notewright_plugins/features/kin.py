"""Finding a surface's other notes, and linking to a note so that no namesake is opened instead."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from notewright._engine.call import Call
from notewright._storage.view import View
from notewright.errors import AmbiguousError, Fault, NotewrightError
from notewright.markdown import Note, fold, slug
from notewright.model import (
    Surface,
    as_text,
    fits_match,
    is_note,
    match_path,
    note_fields,
    path_fields,
    same_name,
    slots_of,
)


def stem(path: str) -> str:
    return path.rpartition("/")[2][: -len(".md")]


def headline(note: Note) -> str:
    """The note's first top-level heading, else its name."""
    return next((h.text for h in note.markdown.headings if h.level == 1), "") or stem(note.path)


def readable(view: View, path: str | None) -> Note | None:
    """The note at `path`, for a caller that can pass over one that cannot be read."""
    with suppress(NotewrightError):
        return view.note(path) if path and is_note(path) else None
    return None


def link_to(
    view: View, path: str, text: str | None = None, *, beside: str = "", whole: bool = False
) -> str:
    """A wikilink that opens `path` from anywhere, also once a note `beside` it has been made."""
    name = stem(path)
    whole |= beside not in ("", path) and fold(stem(beside)) == fold(name)
    target = path.removesuffix(".md") if whole else view.resolver.shortest_target(path)
    shown = " ".join(re.sub(r"[\[\]|`$<]|%%", " ", text or "").split()) or name
    return f"[[{target}]]" if shown == target else f"[[{target}|{shown}]]"


def _files(call: Call, surface: Surface) -> list[str]:
    return call.spellings.paths_of(surface)


def _fits(call: Call, surface: Surface, path: str) -> bool:
    is_template = call.plan.stored.is_template(path)
    return not is_template and match_path(surface, call.relative(path)) is not None


def surface_paths(call: Call, surface: Surface) -> list[str]:
    """The paths that the surface's templates could have made, sorted."""
    return [path for path in _files(call, surface) if _fits(call, surface, path)]


def previous_path(call: Call, surface: Surface, path: str) -> str | None:
    """The surface's note that sorts before `path`, else its last, else another surface's last."""
    for each in (surface, *call.pack.surfaces.values()):
        files = sorted(_files(call, each), key=lambda other: each is surface and other < path)
        for other in reversed(files):
            if other != path and _fits(call, each, other):
                return other
    return None


def is_linked_by_path(call: Call, path: str) -> bool:
    """Whether the note's listing expects namesakes, which other links to it must then pass too."""
    return any(
        listing.full_path and _fits(call, surface, path)
        for surface in call.pack.surfaces.values()
        for listing in surface.listed_in
    )


def same_note(
    call: Call, surface: Surface, path: str, values: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """Where the note with these identifying values is, and the path fields that name it there."""
    if call.plan.read(path) is not None:
        return path, {}
    planned = match_path(surface, call.relative(path)) or {}
    wanted = {
        name: {slug(as_text(each[name])) for each in (values, planned) if name in each}
        for name in surface.identified_by
    }
    # A person may name a file anything, and give the note's title in its heading.
    titles = {slot.name for each in surface.paths for slot in slots_of(each.rpartition("/")[2])}
    titles &= {field.name for field in surface.fields if not field.stored}
    by_name: dict[str, dict[str, Any]] = {}
    by_heading: dict[str, dict[str, Any]] = {}
    for other in surface_paths(call, surface):
        spelled = match_path(surface, call.relative(other)) or {}
        differing = {
            name for name in wanted if slug(as_text(spelled.get(name))) not in wanted[name]
        }
        if len(differing) > 1 or differing - titles:
            continue
        note = readable(call.plan, other) if differing else call.plan.note(other)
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
        call.warn(f"{other} is the same {surface.name}, and stays where it is")
        return other, naming
    return path, {}
