"""Checking and resolving what ties a surface's notes to other notes."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from notewright.model import Listing, Superseding, Surface, path_fields, slots_of, types_of
from notewright_generator.spec.fields import checked_value
from notewright_generator.spec.inherit import Flat
from notewright_generator.spec.load import At
from notewright_generator.spec.scope import Scope

_LINK = "{link}"


def with_upkeep(
    surface: Surface, flat: Flat, scope: Scope, check_path: Callable[[At], str]
) -> Surface:
    listings = (_listing(at, surface, scope, check_path) for at in flat.lists["listed_in"])
    found_by = {
        scope.field(replace(at, value=name), "found_by"): scope.handler(at)
        for name, at in flat["found_by"].members().items()
    }
    return replace(
        surface,
        listed_in=[listing for listing in listings if listing],
        supersede=_superseding(flat["supersede"], surface, scope),
        identified_by=_identified_by(flat["identified_by"], surface, scope),
        found_by={name: handler for name, handler in found_by.items() if name and handler},
    )


def _listing(
    at: At, surface: Surface, scope: Scope, check_path: Callable[[At], str]
) -> Listing | None:
    if not (at["note"].value and at["heading"].value):
        return None  # the shape check has reported it
    templates = {key: check_path(at[key]) for key in ("note", "overflow") if at[key].value}
    for key, extra in (("entry", ["link", "headline"]), ("link_text", ["headline"])):
        if at[key].value:
            templates[key] = scope.template(at[key], key, extra).strip()
    headings = scope.templates(at["heading"], "heading")
    kept = {field.name for field in path_fields(surface)}
    lost = {field.name for field in surface.fields if not field.stored} - kept
    for key, template in (*templates.items(), *(("heading", each) for each in headings)):
        for name in lost & {slot.name for slot in slots_of(template)}:
            message = f"{key} uses {{{name}}}, which the note does not keep (store that field)"
            at[key].fault(message, needle=f"{{{name}")
    entry = templates.get("entry")
    if entry and not (re.match(r"[-*+] ", entry) and _LINK in entry and "\n" not in entry):
        at["entry"].fault(f'an entry is one list item with {_LINK} in it, such as "- {_LINK}"')
    limits = [key for key in ("keep", "budget") if at[key].value]
    for key in () if "overflow" in templates else limits:
        at[key].fault(f"{key} needs overflow, the note that takes the oldest entries", on_key=True)
    if "overflow" in templates and not limits:
        at["overflow"].fault("overflow needs keep or budget, to say when it is used", on_key=True)
    elif templates.get("overflow") == templates["note"]:
        at["overflow"].fault("overflow is the listing note itself (name another note)")
    return Listing(
        note=templates["note"],
        headings=headings,
        entry=entry or Listing.entry,
        link_text=templates.get("link_text"),
        full_path=bool(at["full_path"].value),
        clip=at["clip"].value,
        newest_first=bool(at["newest_first"].value),
        if_missing=at["if_missing"].value or "error",
        hint=at["hint"].value or "",
        find=scope.handler(at["find"]),
        keep=at["keep"].value,
        budget=at["budget"].value,
        overflow=templates.get("overflow"),
    )


def _superseding(at: At, surface: Surface, scope: Scope) -> Superseding | None:
    fields = {field.name: field for field in surface.fields}
    by = scope.field(at["by"], "supersede") if at["by"].value else None
    if by and not (fields[by].is_argument and "string" in types_of(fields[by].schema)):
        at["by"].fault(f"{by} must be an input that can hold a note's name (give it type: string)")
    updates = {}
    for key, value in at["set"].members().items():
        name = scope.field(replace(value, value=key), "supersede")
        if name and (not fields[name].stored or fields[name] in path_fields(surface)):
            value.fault(f"superseding cannot change {key}: it is unstored, or in the path")
        elif name and value.value is not None:
            is_link = value.value == _LINK
            updates[name] = _LINK if is_link else checked_value(value, fields[name].schema, key)
    return Superseding(by, updates, at["tags"].value or {}) if by else None


def _identified_by(at: At, surface: Surface, scope: Scope) -> list[str]:
    naming, names = {field.name for field in path_fields(surface)}, []
    for each in at:
        if (name := scope.field(each, "identified_by")) in naming:
            names.append(str(name))
        elif name:
            each.fault(f"identified_by names {name}, which is not in the path")
    if names and surface.idempotency == "suffix":
        at.fault("with idempotency: suffix no two notes are the same (remove identified_by)")
    return names
