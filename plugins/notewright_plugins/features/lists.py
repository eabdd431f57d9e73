"""Keeping notes listed in a section of another note, within that note's budget.

A line is the pack's own only while it is exactly what the spec makes of the note that it links to.
Every other line is a person's, and is never moved, reworded or dropped.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from notewright.errors import NotFoundError, ValidationError
from notewright.markdown import Note
from notewright.model import (
    Surface,
    claims,
    join,
    note_fields,
    render_path,
    render_text,
    slots_of,
)
from notewright.plugin import Governor, WriteCall
from notewright_plugins.features import entries
from notewright_plugins.features.entries import Item
from notewright_plugins.features.listing import Listing, listings_of
from notewright_plugins.gates.budget import estimate_tokens
from notewright_plugins.sections import section_edits
from notewright_plugins.surfaces.kin import headline, link_to, readable, stem

_FILLED = 0.92  # of a budget: the rest is room for a person's next line


def listing_path(
    call: WriteCall,
    governor: Governor,
    surface: Surface,
    listing: Listing,
    values: Mapping[str, Any],
    *,
    needed: bool = False,
) -> str | None:
    """The listing note, if it exists or will be made. If `needed`, the lack of it is reported."""
    if listing.find:
        path = call.plugins.lookup(listing.find, governor.pack)(call, governor.base)
    else:
        path = _located(call, governor, surface, listing.note, values)
    if path is None or listing.if_missing == "create" or call.notes.read(path) is not None:
        return str(path) if path else None
    if needed and listing.if_missing == "error":
        raise NotFoundError.one(
            "unlisted",
            f"does not exist, and must list every {surface.name}",
            path=path,
            hint=listing.hint,
        )
    if needed:
        call.warn("unlisted", f"{path} does not exist, so this {surface.name} is not listed there")
    return None


def _located(
    call: WriteCall, governor: Governor, surface: Surface, template: str, values: Mapping[str, Any]
) -> str | None:
    with suppress(ValidationError):  # a field of the template is absent
        path = render_path(replace(surface, paths=[template]), values)
        return call.notes.locate(join(governor.base, path))
    return None


def _values(call: WriteCall, governor: Governor, surface: Surface, note: Note) -> dict[str, Any]:
    context = {
        **call.template_values,
        "folder": stem(f"{governor.base}.md") or call.place.root.name,
    }
    names = {field.name for field in surface.fields}
    held = note_fields(surface, governor.relative(note.path), note)
    return {name: value for name, value in context.items() if name not in names} | held


def lists_of(call: WriteCall, governor: Governor, surface: Surface, note: Note) -> list[KeptList]:
    values = _values(call, governor, surface, note)
    found = (KeptList.of(call, governor, surface, each, values) for each in listings_of(surface))
    return [each for each in found if each]


@dataclass(frozen=True)
class KeptList:
    """One listing of a spec, at its place in the vault."""

    call: WriteCall
    governor: Governor
    surface: Surface
    listing: Listing
    path: str
    headings: Sequence[str]
    overflow: str | None

    @classmethod
    def of(
        cls,
        call: WriteCall,
        governor: Governor,
        surface: Surface,
        listing: Listing,
        values: Mapping[str, Any],
    ) -> KeptList | None:
        path = listing_path(call, governor, surface, listing, values)
        texts = (render_text(each, values) for each in listing.headings)
        headings = [" ".join(text.split()) for text in texts if text]
        overflow = listing.overflow and _located(call, governor, surface, listing.overflow, values)
        if not (path and headings):
            return None
        return cls(call, governor, surface, listing, path, headings, overflow)

    @property
    def note(self) -> Note:
        return self.call.notes.note(self.path) or Note(self.path, f"# {stem(self.path)}\n")

    def enter(self, note: Note, before: Note | None) -> None:
        """Add the note's entry, or bring ours up to date. A person's link to it is enough."""
        notes, is_listed = self.call.notes, False
        for holder in self._holders():
            section = entries.find_section(holder, self.headings)
            for link in holder.markdown.body_links:
                is_here = section is not None and section.shows(link.start)
                counts = is_here or holder.path != self.path or self._is_as_it_was(before)
                is_listed |= counts and notes.resolve(link.target, holder.path) == note.path
            for item in self._own_items_for(holder, before)[:1] if before else ():
                self.call.plan.put(
                    entries.reworded(holder, item, self._entry(note, item.link_source))
                )
        if not is_listed:
            text = render_text(self.listing.link_text or "", self._entry_values(note))
            line = self._entry(note, link_to(notes, note.path, text, whole=self.listing.full_path))
            self.call.plan.put(
                entries.with_line(self.note, self.headings, line, first=self.listing.newest_first)
            )

    def remove(self, old: Note) -> None:
        for holder in self._holders():
            for item in reversed(self._own_items_for(holder, old)):
                holder = entries.without(holder, item)
            self.call.plan.put(holder)
            targets = (link.target for link in holder.markdown.body_links)
            if self.call.notes.read(old.path) is None and any(
                self.call.notes.before.resolve(target, holder.path) == old.path
                for target in targets
            ):
                self.call.warn(
                    "dead_link", f"{holder.path} keeps a person's line that links to {old.path}"
                )

    @property
    def may_be_too_long(self) -> bool:
        return len(self._items()) > (self.listing.keep or math.inf)

    def own_entries(self) -> list[str]:
        """Our lines in the section, oldest first."""
        notes = self.call.notes
        found = [
            item.text
            for item in self._items()
            if (note := readable(notes, notes.resolve(item.link.target, self.path)))
            and self._is_own(item, note)
        ]
        return found[::-1] if self.listing.newest_first else found

    def retire(self, entry: str) -> None:
        """Move an entry to the end of the overflow note, which the section then links to."""
        notes, path = self.call.notes, self.overflow or ""
        earlier = notes.note(path)
        if earlier is None:
            title, back = self.headings[0].lstrip("# "), link_to(notes, self.path, beside=path)
            earlier = Note(path, f"# {title}\n\n> [!tip] Earlier entries of {back}\n")
        self.call.plan.put(section_edits.append(earlier, entry))
        holder = entries.without(self.note, next(i for i in self._items() if i.text == entry))
        if all(notes.resolve(k.target, self.path) != path for k in holder.markdown.body_links):
            line = f"- Earlier: {link_to(notes, path)}"
            holder = entries.with_line(
                holder, self.headings, line, first=not self.listing.newest_first
            )
        self.call.plan.put(holder)

    def _items(self) -> list[Item]:
        section = entries.find_section(self.note, self.headings)
        return list(entries.items(self.note, section)) if section else []

    def _is_as_it_was(self, before: Note | None) -> bool:
        """Whether the note belonged here already, so that its entry may have been put elsewhere."""
        return before is not None and self in lists_of(
            self.call, self.governor, self.surface, before
        )

    def _holders(self) -> list[Note]:
        notes = (self.call.notes.note(path) for path in (self.path, self.overflow) if path)
        return [note for note in notes if note]

    def _own_items_for(self, holder: Note, old: Note) -> list[Item]:
        section = entries.find_section(holder, self.headings) if holder.path == self.path else None
        if section is None and holder.path == self.path:
            return []
        return [
            item
            for item in entries.items(holder, section)
            if self.call.notes.before.resolve(item.link.target, holder.path) == old.path
            and self._is_own(item, old)
        ]

    def _is_own(self, item: Item, note: Note) -> bool:
        # A note that lacks a required input of the entry was not written by the pack.
        required = {
            name
            for operation in self.governor.pack.operations.values()
            if operation.kind == "write" and operation.surface == self.surface.name
            for name in operation.input.get("required", ())
        }
        shown = {slot.name for slot in slots_of(self.listing.entry)}
        if not claims(self.surface, self.governor.relative(note.path), note):
            return False
        values = self._entry_values(note)
        entry = entries.entry_text(self.listing.entry, item.link_source, values, self.listing.clip)
        return shown & required <= values.keys() and item.text == entry

    def _entry_values(self, note: Note) -> dict[str, Any]:
        values = _values(self.call, self.governor, self.surface, note)
        if "{headline" in f"{self.listing.entry}{self.listing.link_text}":
            values.setdefault("headline", headline(note))
        return values

    def _entry(self, note: Note, link: str) -> str:
        listing = self.listing
        return entries.entry_text(listing.entry, link, self._entry_values(note), listing.clip)


def make_room(call: WriteCall, path: str, written: KeptList | None = None) -> None:
    """Move the oldest entries out of the note at `path`, as its lists' `keep` and `budget` ask."""
    governor = call.governor
    values = dict(call.template_values)
    candidates = [
        KeptList.of(call, governor, surface, listing, values)
        for surface in call.pack.surfaces.values()
        for listing in listings_of(surface)
        if listing.overflow
        and not (written and (surface, listing) == (written.surface, written.listing))
    ]
    lists = [
        each for each in (written, *candidates) if each and each.path == path and each.overflow
    ]
    if not lists:
        return
    budget = min((each.listing.budget for each in lists if each.listing.budget), default=math.inf)
    is_full = estimate_tokens(lists[0].note.text) > budget * _FILLED
    # Telling whose a line is means reading its note, so it is done once, and only if it matters.
    owned = [(each, each.own_entries()) for each in lists if is_full or each.may_be_too_long]
    for each, own in owned:
        while each.listing.keep and len(own) > each.listing.keep:
            each.retire(own.pop(0))
    while is_full and (tokens := estimate_tokens(rest := lists[0].note.text)) > budget * _FILLED:
        longest, own = max(owned, key=lambda pair: len(pair[1]))
        for entry in (entry for _, found in owned for entry in found):
            rest = rest.replace(entry, "", 1)
        # A list's newest entry goes only if the budget is broken, and that can mend it.
        if len(own) <= (0 if tokens > budget >= estimate_tokens(rest) else 1):
            return
        longest.retire(own.pop(0))
