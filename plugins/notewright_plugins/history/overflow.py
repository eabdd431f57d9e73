"""A write to a list whose oldest entries go to an overflow note, once that note has changed.

The write's own entries are taken out wherever they are now. Those that it only pushed out stay in
the overflow note, since later ones stand below them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from notewright.markdown import wikilink
from notewright.plugin import Notes
from notewright_plugins.features.entries import EARLIER, items
from notewright_plugins.surfaces.claims import readable

#: A file's bytes before a write, and after it.
Versions = tuple[bytes | None, bytes | None]

_POINTER = re.compile(rf"^{EARLIER}(\[\[[^\r\n]+\]\])\r?$".encode(), re.MULTILINE)
_BULLETS = (b"- ", b"* ", b"+ ")


def past_overflow(notes: Notes, write: Mapping[str, Versions]) -> dict[str, Versions]:
    """The versions of such lists, as if the write had put each entry where it is now."""
    restated: dict[str, Versions] = {}
    for path in write:
        for pointer, overflow in _overflows(notes, path):
            restated |= _across(notes, {**write, **restated}, path, overflow, pointer)
    return restated


def _overflows(notes: Notes, path: str) -> Iterator[tuple[bytes, str]]:
    """Each line of the note that leads to an overflow note, and that note's path."""
    for found in _POINTER.finditer(notes.read(path) or b""):
        link = wikilink(found[1].decode(errors="replace"))
        overflow = notes.resolve(link.target, path) if link else None
        if overflow and overflow != path:
            yield found[0].rstrip(), overflow


def _across(
    notes: Notes, write: Mapping[str, Versions], path: str, overflow: str, pointer: bytes
) -> dict[str, Versions]:
    """Nothing, unless it is plain where each entry went. Then the usual merge decides."""
    before, after = write[path]
    earlier_now = notes.read(overflow)
    if before is None or after is None or earlier_now is None:
        return {}
    earlier_before, earlier_after = write.get(overflow, (b"", b""))
    if earlier_after in (None, earlier_now) or not _only_lists(earlier_before, earlier_after):
        return {}
    appended = _entries(earlier_after) - _entries(earlier_before)
    pushed_out = appended & (_entries(before) - _entries(after))
    added = _entries(after) - _entries(before)
    gone_since = added - _entries(notes.read(path))
    own = (gone_since & _entries(earlier_now)) | (appended - pushed_out)
    if not (own or pushed_out) or not own <= _removable(notes, overflow, write):
        return {}
    lasting = {pointer} & added
    return {
        path: (_without(before, pushed_out), _without(after, own | lasting)),
        overflow: (_without(earlier_now, own), earlier_now),
    }


def _only_lists(before: bytes | None, after: bytes | None) -> bool:
    """Whether a write did no more to an overflow note than make it, or add entries."""
    appended = _entries(after) - _entries(before)
    return before is None or _without(after or b"", appended).split() == before.split()


def _removable(notes: Notes, overflow: str, written: Collection[str]) -> set[bytes]:
    """The entries for the `written` notes, but for those with a person's twin or child."""
    note = readable(notes, overflow)
    if note is None:
        return set()
    copies = Counter(line.rstrip() for line in note.text.splitlines())
    return {
        item.text.encode()
        for item in items(note)
        if copies[item.text] == 1 and notes.resolve(item.link.target, overflow) in written
    }


def _entries(data: bytes | None) -> set[bytes]:
    return {line.rstrip() for line in (data or b"").splitlines() if line.startswith(_BULLETS)}


def _without(data: bytes, entries: Collection[bytes]) -> bytes:
    return b"".join(line for line in data.splitlines(keepends=True) if line.rstrip() not in entries)
