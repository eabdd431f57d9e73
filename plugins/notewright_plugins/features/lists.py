"""Keeping notes listed in a section of another note, within that note's budget.

A line is the pack's own only while it is exactly what the spec makes of the note that it links to.
Every other line is a person's, and is never moved, reworded or dropped.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from notewright.errors import NotFoundError, ValidationError
from notewright.markdown import Note, wikilink
from notewright.model import (
    Json,
    JsonObject,
    Surface,
    is_of_surface,
    join_path,
    name_of,
    note_fields,
    render_path,
    render_text,
    slots_of,
    stem_of,
)
from notewright.plugin import Governor, Notes, WriteCall
from notewright_plugins.features import entries
from notewright_plugins.features.entries import Item
from notewright_plugins.features.listing import Listing, listings_of
from notewright_plugins.gates.budget import estimate_tokens
from notewright_plugins.sections import section_edits
from notewright_plugins.surfaces.claims import readable
from notewright_plugins.surfaces.kin import headline, link_to
from notewright_plugins.surfaces.unless import is_excepted

_FILLED = 0.92  # of a budget: the rest is room for a person's next line


def listing_path(
    call: WriteCall,
    governor: Governor,
    surface: Surface,
    listing: Listing,
    values: Mapping[str, Json],
    *,
    needed: bool = False,
) -> str | None:
    """The listing note, if it exists or will be made. If `needed`, the lack of it is reported."""
    if listing.find:
        path = call.plugins.lookup(listing.find, governor.pack)(call, governor.base)
    else:
        path = _located(call, governor, surface, listing.note, values)
    if path is None or listing.if_missing == "create" or call.notes.read(path) is not None:
        return path or None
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
    call: WriteCall, governor: Governor, surface: Surface, template: str, values: Mapping[str, Json]
) -> str | None:
    with suppress(ValidationError):  # a field of the template is absent
        path = render_path(replace(surface, paths=[template]), values)
        return call.notes.locate(join_path(governor.base, path))
    return None


def _values(call: WriteCall, governor: Governor, surface: Surface, note: Note) -> JsonObject:
    context = {
        **call.template_values,
        "folder": name_of(governor.base) or call.place.root.name,
    }
    names = {field.name for field in surface.fields}
    held = note_fields(surface, governor.relative(note.path), note)
    return {name: value for name, value in context.items() if name not in names} | held


def lists_of(call: WriteCall, governor: Governor, surface: Surface, note: Note) -> list[KeptList]:
    """The lists that `note` belongs in, by its fields."""
    values = _values(call, governor, surface, note)
    listings = [each for each in listings_of(surface) if not _leaves_out(each, note)]
    found = (KeptList.of(call, governor, surface, each, values) for each in listings)
    return [each for each in found if each]


def _leaves_out(listing: Listing, note: Note) -> bool:
    return is_excepted(note.properties_or_empty, listing.unless or {})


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
        values: Mapping[str, Json],
    ) -> KeptList | None:
        """The list that these values choose. None if it has no note, or no heading."""
        path = listing_path(call, governor, surface, listing, values)
        texts = (render_text(each, values) for each in listing.headings)
        headings = [" ".join(text.split()) for text in texts if text]
        overflow = listing.overflow and _located(call, governor, surface, listing.overflow, values)
        if not (path and headings):
            return None
        return cls(call, governor, surface, listing, path, headings, overflow)

    @property
    def note(self) -> Note:
        """The listing note as the plan has it now, or as it would start."""
        return self.call.notes.note(self.path) or Note(self.path, f"# {stem_of(self.path)}\n")

    def enter(self, note: Note, before: Note | None) -> None:
        """Add the note's entry, or bring ours up to date. A person's link to it is enough."""
        is_listed = False
        for holder in self._holders():
            if self._links_to(holder, note, before):
                is_listed = True
            own = self._own_items_for(holder, before, note) if before else []
            if before and own:
                line = self._entry(note, self._link_kept_up(own[0], before, note))
                self.call.plan.put(entries.reworded(holder, own[0], line))
        if not is_listed:
            self._add(note)

    def remove(self, old: Note, new: Note | None) -> None:
        """Take out our entries for `old`. A person's link that its loss leaves dead is reported."""
        notes = self.call.notes
        for holder in self._holders():
            for item in reversed(self._own_items_for(holder, old, new)):
                holder = entries.without(holder, item)
            self.call.plan.put(holder)
            if (
                new is None
                and notes.read(old.path) is None
                and _has_link(notes.before, holder, old.path)
            ):
                message = f"{holder.path} keeps a person's line that links to {old.path}"
                self.call.warn("dead_link", message)

    @property
    def may_be_too_long(self) -> bool:
        """Whether the section has more than `keep` items, whoever wrote them."""
        return len(self._items()) > (self.listing.keep or math.inf)

    def own_entries(self) -> list[str]:
        """Our lines in the section, oldest first."""
        notes = self.call.notes
        found = []
        for item in self._items():
            note = readable(notes, notes.resolve(item.link.target, self.path))
            if note and self._is_own(item, note):
                found.append(item.text)
        if self.listing.newest_first:
            found.reverse()
        return found

    def retire(self, entry: str) -> None:
        """Move an entry to the end of the overflow note, which the section then links to."""
        notes = self.call.notes
        path = self.overflow or ""
        earlier = notes.note(path)
        if earlier is None:
            title = self.headings[0].lstrip("# ")
            back = link_to(notes, self.path, beside=path)
            earlier = Note(path, f"# {title}\n\n> [!tip] Earlier entries of {back}\n")
        self.call.plan.put(section_edits.append(earlier, entry))

        item = next(item for item in self._items() if item.text == entry)
        holder = entries.without(self.note, item)
        if not _has_link(notes, holder, path):
            line = entries.EARLIER + link_to(notes, path)
            holder = entries.with_line(
                holder, self.headings, line, first=not self.listing.newest_first
            )
        self.call.plan.put(holder)

    def _add(self, note: Note) -> None:
        line = self._entry(note, self._link(note))
        holder = entries.with_line(self.note, self.headings, line, first=self.listing.newest_first)
        self.call.plan.put(holder)

    def _link(self, note: Note, notes: Notes | None = None) -> str:
        text = render_text(self.listing.link_text or "", self._entry_values(note))
        return link_to(notes or self.call.notes, note.path, text, whole=self.listing.full_path)

    def _link_kept_up(self, item: Item, old: Note, new: Note) -> str:
        """A link to a note that has moved shows its new name, unless a person chose the words."""
        if old.path == new.path:
            return item.link_source
        made = wikilink(self._link(old, self.call.notes.before))
        return self._link(new) if made and made.text == item.link.text else item.link_source

    def _links_to(self, holder: Note, note: Note, before: Note | None) -> bool:
        """Whether `holder` has a link that will do as the note's entry."""
        section = entries.find_section(holder, self.headings)
        for link in holder.markdown.body_links:
            is_here = section is not None and section.shows(link.start)
            counts = is_here or holder.path != self.path or self._is_as_it_was(before)
            if counts and self.call.notes.resolve(link.target, holder.path) == note.path:
                return True
        return False

    def _items(self) -> list[Item]:
        section = entries.find_section(self.note, self.headings)
        return list(entries.items(self.note, section)) if section else []

    def _is_as_it_was(self, before: Note | None) -> bool:
        """Whether the note belonged here already, so that its entry may have been put elsewhere."""
        if before is None:
            return False
        return self in lists_of(self.call, self.governor, self.surface, before)

    def _holders(self) -> list[Note]:
        notes = (self.call.notes.note(path) for path in (self.path, self.overflow) if path)
        return [note for note in notes if note]

    def _own_items_for(self, holder: Note, old: Note, new: Note | None) -> list[Item]:
        section = None  # all of an overflow note is the list
        if holder.path == self.path:
            section = entries.find_section(holder, self.headings)
            if section is None:
                return []
        return [
            item
            for item in entries.items(holder, section)
            if self._leads_to(item, holder, old, new) and self._is_own(item, old)
        ]

    def _leads_to(self, item: Item, holder: Note, old: Note, new: Note | None) -> bool:
        notes = self.call.notes
        if new and new.path != old.path:  # the move has rewritten the link
            return notes.resolve(item.link.target, holder.path) == new.path
        return notes.before.resolve(item.link.target, holder.path) == old.path

    def _is_own(self, item: Item, note: Note) -> bool:
        if not is_of_surface(self.surface, self.governor.relative(note.path), note):
            return False
        values = self._entry_values(note)
        entry = entries.entry_text(self.listing.entry, item.link_source, values, self.listing.clip)
        # A note that lacks a required input of the entry was not written by the pack.
        shown = {slot.name for slot in slots_of(self.listing.entry)}
        needed = shown & self._required_inputs()
        return needed <= values.keys() and item.text == entry

    def _required_inputs(self) -> set[str]:
        required: set[str] = set()
        for operation in self.governor.pack.operations.values():
            if operation.kind == "write" and operation.surface == self.surface.name:
                required.update(operation.input.get("required", ()))
        return required

    def _entry_values(self, note: Note) -> JsonObject:
        values = _values(self.call, self.governor, self.surface, note)
        if "{headline" in f"{self.listing.entry}{self.listing.link_text}":
            values.setdefault("headline", headline(note))
        return values

    def _entry(self, note: Note, link: str) -> str:
        listing = self.listing
        return entries.entry_text(listing.entry, link, self._entry_values(note), listing.clip)


def _has_link(notes: Notes, holder: Note, path: str) -> bool:
    links = holder.markdown.body_links
    return any(notes.resolve(link.target, holder.path) == path for link in links)


def make_room(call: WriteCall, path: str, written: KeptList | None = None) -> None:
    """Move the oldest entries out of the note at `path`, as its lists' `keep` and `budget` ask."""
    lists = _overflowing_lists(call, path, written)
    if not lists:
        return
    budgets = [each.listing.budget for each in lists if each.listing.budget]
    budget = min(budgets, default=math.inf)
    is_full = estimate_tokens(lists[0].note.text) > budget * _FILLED
    # Telling whose a line is means reading its note, so it is done once, and only if it matters.
    owned = [(each, each.own_entries()) for each in lists if is_full or each.may_be_too_long]
    for each, own in owned:
        while each.listing.keep and len(own) > each.listing.keep:
            each.retire(own.pop(0))
    if is_full:
        _fit_budget(owned, budget)


def _overflowing_lists(call: WriteCall, path: str, written: KeptList | None) -> list[KeptList]:
    """The lists in the note at `path` that have an overflow note, `written` first."""
    found = [written]
    for surface in call.pack.surfaces.values():
        for listing in listings_of(surface):
            is_written = written and (surface, listing) == (written.surface, written.listing)
            if listing.overflow and not is_written:
                found.append(
                    KeptList.of(call, call.governor, surface, listing, call.template_values)
                )
    return [each for each in found if each and each.path == path and each.overflow]


def _fit_budget(owned: Sequence[tuple[KeptList, list[str]]], budget: float) -> None:
    """Retire from the longest of one note's lists, each given with its own entries."""
    while True:
        longest, own = max(owned, key=lambda pair: len(pair[1]))
        text = longest.note.text
        tokens = estimate_tokens(text)
        if tokens <= budget * _FILLED:
            return
        for _, lines in owned:
            for line in lines:
                text = text.replace(line, "", 1)
        # A list's newest entry goes only if the budget is broken, and that can mend it.
        can_mend = tokens > budget >= estimate_tokens(text)
        fewest = 0 if can_mend else 1
        if len(own) <= fewest:
            return
        longest.retire(own.pop(0))
