"""Replacing exact text in a note's body."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from notewright.errors import AmbiguousError, Fault, NotFoundError
from notewright.markdown import with_newlines

if TYPE_CHECKING:
    from notewright.markdown import Note

_LISTED_PLACES = 20


def spliced(note: Note, start: int, end: int, text: str) -> Note:
    """`note` with `text` in place of that range of its body."""
    return note.with_body(note.text[note.body_start : start] + text + note.text[end:])


def apply_edits(note: Note, edits: Sequence[Mapping[str, str]]) -> Note:
    """Replace each `old`, which must occur once in the body, with its `new`, in order."""
    faults = []
    for index, edit in enumerate(edits):
        old = edit["old"]
        if old not in note.body or (old.startswith("\n") and note.newline != "\n"):
            old = with_newlines(old, note.newline)
        places = _places(note.text, old, note.body_start)
        if len(places) == 1:
            new = with_newlines(edit["new"], note.newline)
            note = spliced(note, places[0], places[0] + len(old), new)
            continue
        field = f"edits[{index}].old"
        if not places:
            faults.append(Fault("not_found", f"{field} is not in the body", field, note.path))
        faults += (
            Fault("ambiguous", f"{field} occurs more than once", field, note.path, line)
            for line in dict.fromkeys(map(note.line_at, places))
        )
    if any(fault.code == "not_found" for fault in faults):
        raise NotFoundError.of(faults, hint="Read the note again and copy the text exactly.")
    if faults:
        raise AmbiguousError.of(faults, hint="Quote more of the text around it.")
    return note


def _places(text: str, old: str, start: int) -> list[int]:
    places: list[int] = []
    while len(places) < _LISTED_PLACES and (start := text.find(old, start)) >= 0:
        places.append(start)
        start += 1
    return places
