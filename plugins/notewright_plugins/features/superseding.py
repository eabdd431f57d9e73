"""A new note retires an older one of its surface, changing only what the spec lists."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from notewright._engine.call import Call
from notewright.errors import AmbiguousError, Fault, NotFoundError, ValidationError, nearest
from notewright.markdown import Note, fold, set_properties, slug, wikilink
from notewright.model import (
    Superseding,
    Surface,
    as_list,
    as_text,
    date_keys,
    fits_match,
    loosely,
    match_path,
    property_fields,
)
from notewright_plugins.features.kin import link_to, stem, surface_paths

_LINK = "{link}"


def older_note(call: Call, surface: Surface, rule: Superseding, values: Mapping[str, Any]) -> Note:
    """The note that the caller names by link, path, name, number or title."""
    address = as_text(values[rule.by]).strip()
    paths = surface_paths(call, surface)
    notes = (call.plan.note(path) for path in _addressed(call, surface, address, paths))
    found = [note for note in notes if note and fits_match(surface, note)]
    if not found:
        fault = Fault("supersede", f"there is no {surface.name} {address!r} to supersede", rule.by)
        close = nearest(address, map(stem, paths), 3)
        raise NotFoundError.of([fault], hint=f"Nearest: {', '.join(close)}" if close else "")
    current = [note for note in found if not _retirement(surface, rule, note)]
    if len(current) > 1:
        faults = [Fault("candidate", f"fits {address!r}", rule.by, note.path) for note in current]
        raise AmbiguousError.of(faults, hint="Give the note's whole name.")
    if not current:
        message = f"is already superseded ({_retirement(surface, rule, found[-1])})"
        raise ValidationError.one(
            "superseded",
            message,
            field=rule.by,
            path=found[-1].path,
            hint="Supersede the one that took its place.",
        )
    return current[0]


def _addressed(call: Call, surface: Surface, address: str, paths: list[str]) -> list[str]:
    link = wikilink(address)
    name = fold(link.target if link else address).removesuffix(".md")
    if named := [path for path in paths if f"/{fold(path)}".endswith(f"/{name}.md")]:
        return named

    def fits(value: Any) -> bool:
        if isinstance(value, int):
            return name.isdecimal() and name.lstrip("0") == str(value)
        return not name.isdecimal() and slug(as_text(value)) == slug(name)

    spelled = {path: match_path(surface, call.relative(path)) or {} for path in paths}
    return [path for path in paths if any(map(fits, spelled[path].values()))]


def _retirement(surface: Surface, rule: Superseding, note: Note) -> str:
    """What says that `note` has been superseded; empty if nothing does."""
    held = property_fields(surface, note)
    successors = [name for name, value in rule.set.items() if value == _LINK and name in held]
    is_marked = all(held.get(name) == value for name, value in rule.set.items())
    telling = successors or (list(rule.set) if is_marked else [])
    return ", ".join(f"{name}: {as_text(held[name])}" for name in telling)


def supersede(call: Call, surface: Surface, new: Note, values: Mapping[str, Any]) -> None:
    rule = surface.supersede
    link = wikilink(values[rule.by]) if rule else None
    old = call.plan.note(call.plan.resolve(link.target, new.path) or "") if link else None
    if rule is None or old is None:
        return
    keys = {field.name: field.key for field in surface.fields}
    updates = {
        keys[name]: link_to(call.plan, new.path) if value == _LINK else value
        for name, value in rule.set.items()
    }
    swaps = {loosely(tag): replacement for tag, replacement in rule.tags.items()}
    tags = old.properties.get("tags")
    swapped = [swaps.get(loosely(tag), tag) for tag in as_list(tags)]
    if swapped != as_list(tags):
        updates["tags"] = swapped if isinstance(tags, list) else swapped[0]
    call.plan.put(set_properties(old, updates, date_keys(surface)), "granted")
